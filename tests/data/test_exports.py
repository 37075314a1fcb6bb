"""Every imitation export and every bundled sample reads as expected, however it is saved again."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from cdm_core.data import ReadOptions, Source, align_qmatrix, csv_bytes, find_qmatrix, read_answers, read_qmatrix

EXPORTS = Path(__file__).parents[1] / "exports"
SAMPLES = Path(__file__).parents[2] / "sample_data"
MANIFEST = json.loads((EXPORTS / "manifest.json").read_text())
RESULTS = [entry for entry in MANIFEST if entry["kind"] == "results"]
QMATRICES = [entry for entry in MANIFEST if entry["kind"] == "qmatrix"]
WITHOUT_SCHOOL_IDS = ("moodle_grades_pt_br", "blackboard", "kahoot", "hand_ticks")


def each(entries):
    return pytest.mark.parametrize("entry", entries, ids=lambda entry: entry["file"])


def export(name):
    return Source.from_path(EXPORTS / name)


def expected(name):
    return pd.read_csv(EXPORTS / name, dtype=str, na_filter=False).to_numpy().tolist()


def read(entry, source=None, **options):
    key_file = export(entry["needs"]) if "needs" in entry else None
    return read_answers(source or export(entry["file"]), ReadOptions(key_file=key_file, **options))


def rows(reading):
    return reading.responses.to_frame().drop(columns="id").to_numpy().tolist()


@each(RESULTS)
def test_results(entry):
    reading = read(entry)
    assert rows(reading) == expected(entry["expected"])
    assert "@" not in "".join(reading.responses.ids + reading.notes)
    if not entry["file"].startswith(WITHOUT_SCHOOL_IDS):
        assert [id_.zfill(6) for id_ in reading.responses.ids] == entry["student_ids"]


@each([entry for entry in RESULTS if "expected_last_attempt" in entry])
def test_last_attempt(entry):
    assert rows(read(entry, attempt="last")) == expected(entry["expected_last_attempt"])


@each(RESULTS)
def test_reported_layout_can_be_given_back_as_corrections(entry):
    first = read(entry)
    roles = {column.position: column.role for column in first.columns}
    again = read(entry, sheet=first.sheet, header_row=first.header_row, roles=roles, key=first.key)
    assert rows(again) == rows(first)


@each(RESULTS)
def test_our_own_csv_reads_back(entry):
    written = csv_bytes(read(entry).responses.to_frame())
    assert csv_bytes(read_answers(Source("ours.csv", written)).responses.to_frame()) == written


@each(QMATRICES)
def test_qmatrices(entry):
    qmatrix = align_qmatrix(read_qmatrix(export(entry["file"])), [f"Q{n}" for n in range(1, 13)])
    assert qmatrix.to_frame().astype(str).to_numpy().tolist() == expected(entry["expected"])
    assert qmatrix.skills == ("Simplify", "Common denominator", "Add, subtract", "Mixed numbers")


@each(RESULTS)
def test_only_the_two_sheet_workbook_holds_a_qmatrix(entry):
    assert (find_qmatrix(export(entry["file"])) is not None) == (entry["file"] == "hand_two_sheets.xlsx")


@pytest.mark.parametrize(
    "name",
    [
        "google_forms_download_ko.csv",
        "microsoft_forms.xlsx",
        "canvas_student_analysis.csv",
        "kahoot_report.xlsx",
        "blackboard_wide.xls",
    ],
)
def test_questions_are_named_by_their_text_and_chosen_answers_are_kept(name):
    reading = read_answers(export(name))
    key = pd.read_csv(EXPORTS / "answer_key.csv", dtype=str)
    assert reading.responses.items == tuple(key["text"])
    assert reading.notes[0] == "27 sat it, 0 absent, 12 questions, 5 skipped."
    assert (reading.chosen == "").sum() == 5
    assert (reading.responses.answers[reading.chosen == key["answer"].to_numpy()] == 1).all()


def as_text(cells, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(cells)
    return text.getvalue().encode(encoding)


def as_workbook(cells):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for row in cells:
        workbook.active.append(row)
    workbook.save(file)
    return file.getvalue()


RESAVES = {
    "semicolons": lambda cells: as_text(cells, delimiter=";"),
    "tabs in UTF-16": lambda cells: as_text(cells, "utf-16", delimiter="\t"),
    "CR line ends": lambda cells: as_text(cells, lineterminator="\r"),
    "upper case": lambda cells: as_text([[cell.upper() for cell in row] for row in cells]),
    "lower case": lambda cells: as_text([[cell.lower() for cell in row] for row in cells]),
    "spaces": lambda cells: as_text([[f" {cell}\xa0" for cell in row] for row in cells]),
    "empty rows": lambda cells: as_text([line for row in cells for line in ([], row, [""] * len(row))]),
    "title": lambda cells: as_text([["Fractions, class 6B"], ["Date:", "11 March"], [], *cells]),
    "margin": lambda cells: as_text([["", *row, ""] for row in cells]),
    "workbook": as_workbook,
}


@pytest.mark.parametrize("resave", RESAVES)
@each([entry for entry in MANIFEST if entry["file"].endswith(".csv")])
def test_saved_again(entry, resave):
    is_european = "cp1252" in entry["file"]
    text = export(entry["file"]).content.decode("cp1252" if is_european else "utf-8-sig")
    source = Source("again", RESAVES[resave](list(csv.reader(io.StringIO(text), delimiter=",;"[is_european]))))
    wanted = expected(entry["expected"])
    if entry["kind"] == "qmatrix":
        assert read_qmatrix(source).needs.astype(int).astype(str).tolist() == [row[1:] for row in wanted]
    else:
        found = rows(read(entry, source))
        assert [[name.upper(), *marks] for name, *marks in found] == [[n.upper(), *marks] for n, *marks in wanted]


@pytest.mark.parametrize("categorical", [False, True])
@pytest.mark.parametrize("name", ["ecpe", "fraction15", "fraction20", "three_groups", "timss07"])
def test_samples(name, categorical):
    path = SAMPLES / name / "responses.csv"
    table = pd.read_csv(path, dtype=str, na_filter=False, index_col=0).drop(index="Class", errors="ignore")
    reading = read_answers(Source.from_path(path), ReadOptions(categorical=categorical))
    assert rows(reading) == table.reset_index().to_numpy().tolist()
    assert reading.responses.items == tuple(table.columns)
    assert set(reading.responses.ids) == {""}
    assert reading.groups == ({f"X{n + 1}": str(n // 5 + 1) for n in range(15)} if name == "three_groups" else None)


@pytest.mark.parametrize(("name", "counts"), [("gss82", [3, 2, 2, 3]), ("carcinoma", [2] * 7)])
def test_categorical_samples(name, counts):
    path = SAMPLES / name / "responses.csv"
    responses = read_answers(Source.from_path(path), ReadOptions(categorical=True)).responses
    assert list(responses.category_counts) == counts
    assert np.array_equal(responses.answers + 1, pd.read_csv(path, index_col=0))


@pytest.mark.parametrize("name", ["ecpe", "fraction15", "fraction20", "timss07"])
def test_sample_qmatrices(name):
    path = SAMPLES / name / "qmatrix.csv"
    assert csv_bytes(read_qmatrix(Source.from_path(path)).to_frame()) == csv_bytes(pd.read_csv(path))
