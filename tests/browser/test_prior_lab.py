import io
import json
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from cdm_core import fit, load_sample
from cdm_core.lab.beliefs import beta_about
from cdm_core.lab.comparison import compare_priors
from cdm_core.lab.influence import prior_influence
from cdm_core.models.priors import Prior
from tests.support import SAMPLES


def downloaded(visitor, name):
    return pd.read_csv(io.BytesIO(visitor.download(name)))


def open_model_page(visitor):
    visitor.pick("Sample")
    visitor.see("A class of 28 (")
    visitor.open("Model and priors")
    visitor.see("What this prior expects")


def test_a_change_of_prior_shows_whose_verdicts_change(visitor, class_results, tmp_path):
    open_model_page(visitor)
    visitor.click("Fit the model")
    visitor.see("Slip and guess")
    visitor.open("Model and priors")
    before = visitor.chart("predicted items")[1]["y"]

    visitor.select("Guess prior", "In plain terms")
    visitor.see("Guessing is about 25%, surely under 45%")
    assert not np.allclose(visitor.chart("predicted items")[1]["y"], before)
    visitor.pick("Priors for single questions")
    visitor.select("Question", "Q3")
    visitor.select("Its", "slip")
    visitor.click("Set its prior")
    visitor.see("on 1 of 16 questions")
    prior = Prior(**json.loads(visitor.download("Save this prior")))
    assert prior == Prior(guess=beta_about(0.25, 0.45), items=[{"item": "Q3", "slip": beta_about(0.1, 0.25)}])
    visitor.click("Fit the model")
    visitor.see("Slip and guess")

    visitor.open("Prior lab")
    refit = fit(load_sample("class28"), prior=prior)
    visitor.see(prior_influence(refit).conflict.message)
    visitor.click("Prior and posterior", "tab")
    assert [trace["name"] for trace in visitor.chart("overlay")] == ["prior", "posterior"]
    visitor.click("Compare fits", "tab")
    expected = compare_priors([class_results, refit]).changes
    visitor.see(f"changes {len(expected)} verdicts, for {expected.student.nunique()} students")
    columns = ["student", "skill", "verdict_before", "verdict_after"]
    assert (
        downloaded(visitor, "verdict_changes.csv")[columns].to_numpy().tolist() == expected[columns].to_numpy().tolist()
    )
    assert [trace["name"] for trace in visitor.chart("side by side")] == ["1. pooled prior", "2. custom prior"]

    visitor.click("Next class", "tab")
    visitor.click("Put it on the Model page")
    visitor.see("on 16 of 16 questions")
    visitor.open("Data")
    visitor.see("See who has mastered what")
    expect(visitor.main.get_by_text("Start from what is known")).to_have_count(0)  # it came from these answers
    pd.read_csv(SAMPLES / "class28" / "responses.csv")[:20].to_csv(tmp_path / "next.csv", index=False)
    visitor.pick("Upload")
    visitor.upload("answers", tmp_path / "next.csv")
    visitor.upload("qmatrix", SAMPLES / "class28" / "qmatrix.csv")
    visitor.see("Start from what is known of these questions")
    visitor.click("See who has mastered what")
    visitor.see("Start with")
    visitor.open("Model results")
    expect(visitor.page.get_by_role("combobox").first).to_have_value(re.compile("16 of the items with their own"))


def test_a_cancelled_study_keeps_its_fits_and_resumes(visitor):
    visitor.open("Simulation studies")
    visitor.add("Priors", "maximum likelihood")
    visitor.click("Remove pooled")
    visitor.type("Simulated classes for each", "800")
    visitor.see("0 of 4,800 fits finished")
    visitor.click("Run the study")
    visitor.see(re.compile(r"\d\d+ of 4,800 fits"))
    visitor.click("Cancel")
    visitor.see("The fits that had finished are kept")
    expect(visitor.page.get_by_role("button", name="Resume the study")).to_be_enabled()

    visitor.pick("All the figures")
    kept = downloaded(visitor, "replications.csv")
    wanted = int(kept.replication.max()) + 1
    visitor.type("Simulated classes for each", str(wanted))
    visitor.see(f"{len(kept)} of {6 * wanted} fits finished")
    visitor.click("Resume the study")
    visitor.see(f"{6 * wanted} of {6 * wanted} fits finished.")
    visitor.settle()
    short, long = visitor.chart("study accuracy")
    assert short["x"] == [15, 30, 100] and np.mean(long["y"]) > np.mean(short["y"])
