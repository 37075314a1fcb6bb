import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdm_core import Design, InputError, ModelSpec, balanced_qmatrix, fit, load, load_sample, simulate
from cdm_core.data import Source, combine, read_answers, read_qmatrix
from cdm_core.datasets import Dataset
from cdm_core.models.designs import class_design
from cdm_core.reports.saved import open_saved, saved_bytes
from tests.support import ROOT

FIXTURES = ROOT / "tests" / "product" / "saved"
EXPORTS = ROOT / "tests" / "exports"


def two_classes():
    reading = read_answers(Source.from_path(EXPORTS / "hand_key_row.csv"))
    quiz = read_qmatrix(Source.from_path(EXPORTS / "q_grid_01.csv"))
    return Dataset.read("Two classes", combine({"7A": reading, "7B": reading}), quiz)


def many_skills(structure):
    return fit(simulate(Design(ModelSpec(), 20, balanced_qmatrix(9, 18))), structure=structure)


FITS = {
    "lcdm": lambda: fit(two_classes(), model="lcdm", structure="higher-order"),
    "many independent skills": lambda: many_skills("independent"),
    "many skills with one ability": lambda: many_skills("higher-order"),
    "ml": lambda: fit(load_sample("timss07"), method="ml"),
    "approximate": lambda: fit(load_sample("fraction15"), method="approximate"),
    "lca": lambda: fit(simulate(replace(class_design("lca", 2, 5, 3), students=80)), classes=2).with_class_names("xy"),
    "mixed membership": lambda: fit(load_sample("three_groups"), model="mixed-membership"),
}


@pytest.mark.parametrize("name", FITS)
def test_an_analysis_reopens_whole(name):
    results = FITS[name]()
    opened = open_saved("a.cdm", saved_bytes(results))
    assert opened.summary == results.summary
    assert opened.dataset.fingerprint == results.dataset.fingerprint
    for table, expected in results.tables().items():
        pd.testing.assert_frame_equal(getattr(opened, table), expected)
    if results.dataset.simulation:
        pd.testing.assert_frame_equal(opened.against_truth, results.against_truth)
    else:
        before, after = results.dataset.reading, opened.dataset.reading
        assert (after.notes, after.key, after.cohorts) == (before.notes, before.key, before.cohorts)
        np.testing.assert_array_equal(after.chosen, before.chosen)


@pytest.mark.parametrize(
    ("version", "name"),
    [(1, name) for name in ("dina", "lcdm", "lca", "ordered-lca", "mixed-membership")] + [(2, "dina"), (2, "dino")],
)
def test_files_of_every_format_open_with_the_same_results(version, name):
    """These fixtures stand for what users have saved. Never write them again."""
    results = load(FIXTURES / f"format{version}-{name}.cdm")
    expected = json.loads((FIXTURES / f"format{version}-expected.json").read_text())[name]
    assert results.fit.spec.model == name
    assert results.students.student[0] == expected["first student"]
    np.testing.assert_allclose(results.students.iloc[0, 2:].astype(float), expected["their probabilities"], atol=1e-3)
    np.testing.assert_allclose(results.items.estimate, expected["items"], atol=1e-5)
    np.testing.assert_allclose(results.classes.estimate, expected["classes"], atol=1e-5)


def rewritten(change, name="format1-dina.cdm"):
    content = io.BytesIO()
    with zipfile.ZipFile(FIXTURES / name) as old, zipfile.ZipFile(content, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(member, old.read(member)))
    return content.getvalue()


def test_a_newer_format_asks_for_an_update():
    with pytest.raises(InputError, match="newer CDM Dashboard"):
        open_saved("a.cdm", rewritten(lambda _, content: content.replace(b'"version": 1', b'"version": 3')))


def test_a_few_parameters_cannot_unpack_to_more_shares_than_the_limit():
    packed = io.BytesIO()
    np.save(packed, np.zeros((200_000, 10)))
    large = rewritten(
        lambda member, content: packed.getvalue() if "easiness" in member else content, "format2-dina.cdm"
    )
    with pytest.raises(InputError, match="unpacks to more"):
        open_saved("a.cdm", large)


def test_a_pickled_array_is_never_loaded():
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}], dtype=object))
    with pytest.raises(InputError, match="damaged"):
        open_saved("a.cdm", rewritten(lambda member, content: pickled.getvalue() if "shares" in member else content))


WHOLE = (FIXTURES / "format1-dina.cdm").read_bytes()


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.integers(0, len(WHOLE) - 1), st.binary(max_size=8), st.booleans())
def test_a_damaged_file_is_refused_or_opens_unchanged(at, noise, truncated):
    try:
        opened = open_saved("a.cdm", WHOLE[:at] + noise + (b"" if truncated else WHOLE[at + len(noise) :]))
    except InputError as refusal:
        assert "a.cdm" in str(refusal)
    else:
        np.testing.assert_array_equal(opened.fit.draws.shares, open_saved("a.cdm", WHOLE).fit.draws.shares)
