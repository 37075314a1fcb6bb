import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support import SAMPLES, all_ended, descendants, reference, wait_for


def upload_sample(visitor, name):
    visitor.upload("answers", SAMPLES / name / "responses.csv")
    visitor.upload("qmatrix", SAMPLES / name / "qmatrix.csv")


def choose_sample(visitor, title):
    visitor.pick("Sample")
    visitor.pick(title)
    visitor.open("Model and priors")


def fit_the_model(visitor):
    visitor.click("Fit the model")
    visitor.see("The fit converged")
    visitor.settle()


def test_the_fraction_data_go_from_upload_to_charts_and_downloads(visitor):
    upload_sample(visitor, "fraction15")
    visitor.see("536 students, 15 questions, 5 skills")
    visitor.open("Model and priors")
    pooled = visitor.chart("item prior")[0]["y"]
    visitor.pick("Case study")
    wait_for(lambda: visitor.chart("item prior")[0]["y"] != pooled)
    fit_the_model(visitor)
    visitor.see("DINA, free profile shares, case-study prior")

    [heatmap] = visitor.chart("heatmap")
    assert (heatmap["type"], len(heatmap["y"]), heatmap["x"]) == ("heatmap", 536, ["QT1", "QT2", "QT3", "QT4", "QT5"])
    visitor.type("Find a student", "s053")
    visitor.select("Sort by", "Name")
    wait_for(lambda: visitor.chart("heatmap")[0]["y"] == [f"S053{n}" for n in range(7)])

    published = reference("fraction15", "expected_posterior")
    visitor.click("Slip and guess", "tab")
    [points] = visitor.chart("slip guess")
    np.testing.assert_allclose([points["x"], points["y"]], [published["guess"], published["slip"]], atol=0.02)

    visitor.click("Discrepancy", "tab")
    visitor.see("Against the ML estimates")
    assert {trace["name"]: len(trace["x"]) for trace in visitor.chart("discrepancy")} == {
        "skill rate": 5,
        "guess": 15,
        "slip": 15,
    }
    assert visitor.chart("against ml")[-1]["name"] == "profile share"

    with zipfile.ZipFile(io.BytesIO(visitor.download("All tables"))) as archive:
        np.testing.assert_allclose(
            pd.read_csv(archive.open("classes.csv")).estimate, published["profile_shares"], atol=0.02
        )
        assert len(pd.read_csv(archive.open("students.csv"))) == 536
        assert json.load(archive.open("summary.json"))["prior"] == "case-study"


def test_a_fit_survives_a_reload_and_a_change_of_page_and_can_be_cancelled(visitor, dashboard):
    choose_sample(visitor, "ECPE English grammar")
    visitor.click("Fit the model")
    visitor.page.reload()
    for title in ("Data", "New answers", "Data"):
        visitor.open(title)
    visitor.open("Model results")
    visitor.see("The fit converged")
    visitor.see("ECPE English grammar (2,922 students")

    visitor.open("Model and priors")
    visitor.select("Model", "LCDM")
    visitor.click("Fit the model")
    visitor.see("Weighing the answers")
    chains = descendants(dashboard[1].pid, "monotone")
    visitor.click("Cancel")
    visitor.see("Cancelled")
    assert chains
    assert all_ended(chains)
    visitor.open("Model results")
    visitor.see("DINA, free profile shares")


def test_a_bad_file_is_named_and_the_uploads_are_kept(visitor, tmp_path):
    (tmp_path / "marks.csv").write_text("name,Q1,Q2,Q3\nAna,1,0,1\nBo,0,7,1\nCy,1,1,0\n")
    (tmp_path / "skills.csv").write_text("item,Add\nQ1,1\nQ2,1\nQ4,1\n")
    visitor.upload("answers", tmp_path / "marks.csv")
    visitor.upload("qmatrix", tmp_path / "skills.csv")
    visitor.open("Model results")
    visitor.open("Data")
    visitor.page.reload()
    visitor.see("cell C3")
    (tmp_path / "mended.csv").write_text((tmp_path / "marks.csv").read_text().replace("7", "1"))
    visitor.upload("answers", tmp_path / "mended.csv")
    visitor.see("In the answers but not in the Q-matrix: “Q3”")
    visitor.see("3 sat it")


def test_simulated_data_are_compared_with_their_truth(visitor):
    visitor.pick("Simulate")
    visitor.see("500 students, 20 questions, 5 skills")
    visitor.open("Model and priors")
    fit_the_model(visitor)
    visitor.see("DINA, independent skills")
    visitor.click("Discrepancy", "tab")
    visitor.see("Against the generating values")
    assert max(abs(x) for trace in visitor.chart("discrepancy") for x in trace["x"]) < 0.2
    assert pd.read_csv(io.BytesIO(visitor.download("sensitivity_specificity.csv"))).sensitivity.min() > 0.7


def test_prerequisites_are_drawn_and_a_cycle_is_refused_by_name(visitor):
    choose_sample(visitor, "A class of 28")
    visitor.select("Model", "LCDM")
    visitor.select("How the skills go together", "Prerequisites")
    visitor.add("Mixed numbers** needs first", "Simplify")
    expect(visitor.page.locator(".st-key-prerequisites .annotation-arrow-g")).to_have_count(1)
    fit_the_model(visitor)
    visitor.click("Slip and guess", "tab")
    assert [trace["name"] for trace in visitor.chart("item levels")] == [
        f"with {part} of its skills" for part in ("none", "all", "some")
    ]
    visitor.open("Model and priors")
    visitor.select("Simplify** needs first", "Mixed numbers")
    visitor.see("circle: Simplify → Mixed numbers → Simplify")


def test_latent_classes_are_counted_fitted_named_and_scored(visitor):
    choose_sample(visitor, "Carcinoma ratings")
    visitor.type("Try up to", "4")
    visitor.click("Compare numbers of classes")
    visitor.see("Recommended number of classes: 3")
    assert visitor.chart("bic")[0]["y"][2] == pytest.approx(697.136, abs=0.1)
    fit_the_model(visitor)
    visitor.click("Class profiles", "tab")
    visitor.pick("Name the classes")
    visitor.type("Class 3", "<b>Malignant</b>")
    visitor.click("Use these names")
    expect(visitor.page.locator(".st-key-class-profiles .legendtext").last).to_have_text("<b>Malignant</b>")
    visitor.open("New answers")
    for item in "CDF":
        visitor.page.locator(f".st-key-typed-{item}").get_by_text("2").click()
        visitor.settle()
    assert pd.read_csv(io.BytesIO(visitor.download("new_students.csv"))).profile[0] == "<b>Malignant</b>"


def test_mixed_membership_from_the_articles_file(visitor):
    visitor.upload("answers", SAMPLES / "three_groups" / "responses.csv")
    visitor.open("Model and priors")
    visitor.see("whereas ordinary latent class analysis")
    assert len(visitor.chart("loadings")) == 3
    fit_the_model(visitor)
    visitor.open("New answers")
    visitor.pick("Upload a file")
    visitor.upload("new_answers", SAMPLES / "three_groups" / "responses.csv")
    visitor.see("Membership shares")
    first = pd.read_csv(io.BytesIO(visitor.download("new_students.csv"))).iloc[0]
    assert (first["share in Class 1"], first["P(Class 1 | answers)"]) == pytest.approx((0.817, 1), abs=0.015)


def test_users_text_stays_text(visitor, tmp_path):
    odd = ["=1+1", "<b>x</b>", "![a](http://127.0.0.1:9/x)", "NA", "a -> b", "2*3*4"]
    rng = np.random.default_rng(0)
    pd.DataFrame(rng.integers(2, size=(6, 6)), pd.Index(odd, name="student"), odd).to_csv(tmp_path / "`odd` *.csv")
    pd.DataFrame(np.eye(6, dtype=int), pd.Index(odd, name="item"), odd).to_csv(tmp_path / "skills.csv")
    visitor.upload("answers", tmp_path / "`odd` *.csv")
    visitor.upload("qmatrix", tmp_path / "skills.csv")
    visitor.see(", ".join(odd))
    visitor.click("Change the skills here")
    visitor.open("Model and priors")
    fit_the_model(visitor)
    expect(visitor.page.locator(".st-key-heatmap .ytick text")).to_have_text(odd[::-1])
    for tab in ("Slip and guess", "Discrepancy", "Skills and profiles", "Convergence"):
        visitor.click(tab, "tab")
        assert visitor.main.locator("img, b, a[href*='127.0.0.1:9/']").count() == 0
    visitor.open("New answers")
    visitor.see(odd[2])


def test_a_saved_analysis_reopens_for_another_visitor_who_saw_nothing_of_it(visitor, browser, tmp_path):
    choose_sample(visitor, "General Social Survey 1982")
    fit_the_model(visitor)
    (tmp_path / "kept.cdm").write_bytes(visitor.download("Save the analysis"))
    other = type(visitor)(browser, visitor.address)
    other.open("Model results")
    other.see("There are no results yet")
    other.open("Data")
    other.pick("Saved analysis")
    other.page.locator("input[type=file]").set_input_files(tmp_path / "kept.cdm")
    other.see("The fit converged")
    assert other.chart("heatmap") == visitor.chart("heatmap")
    other.context.close()

    address = visitor.page.url
    visitor.click("Clear everything")
    visitor.click("Yes, clear everything")
    visitor.see("1. Answers")
    visitor.page.goto(address)
    visitor.see("There are no results yet")
