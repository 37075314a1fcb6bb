import io

import numpy as np
import pandas as pd

from tests.support import ROOT

EXPORTS = ROOT / "tests" / "exports"


def marks(source):
    return pd.read_csv(source).filter(regex="^(?!student$|id$|name$)").to_numpy(float)


def marks_on_page(visitor):
    return marks(io.BytesIO(visitor.download("responses.csv")))


def test_a_file_without_a_key_asks_for_one(visitor):
    visitor.upload("answers", EXPORTS / "google_sheets_responses.csv")
    visitor.see("not which are right")
    visitor.page.locator("[class*='st-key-key_upload'] input[type=file]").set_input_files(EXPORTS / "answer_key.csv")
    visitor.see("27 sat it")
    np.testing.assert_array_equal(marks_on_page(visitor), marks(EXPORTS / "google_sheets_responses.expected.csv"))


def test_the_key_can_be_chosen_on_the_page_for_pasted_cells(visitor):
    visitor.click("Paste cells")
    visitor.type("Copy the cells", "Name\tQ1\tQ2\nAna\tA\tC\nBo\tB\tC\nCy\tA\tD\n")
    visitor.click("Use these cells")
    visitor.select("Q1", "A")
    visitor.select("Q2", "D")
    visitor.click("Use this key")
    assert marks_on_page(visitor).tolist() == [[1, 0], [0, 0], [1, 1]]


def test_the_attempt_and_the_mark_that_counts_can_be_corrected(visitor):
    visitor.upload("answers", EXPORTS / "moodle_grades_attempts.csv")
    visitor.pick("Correct how the file was read")
    visitor.select("Attempt that counts", "last")
    last = marks(EXPORTS / "moodle_grades_attempts.expected_last_attempt.csv")
    np.testing.assert_array_equal(marks_on_page(visitor), last)
    visitor.select("Counts as right", "Any marks")
    assert np.nansum(marks_on_page(visitor)) > np.nansum(last)


def test_a_columns_role_can_be_corrected(visitor):
    visitor.upload("answers", EXPORTS / "hand_plain.csv")
    visitor.pick("Correct how the file was read")
    visitor.add("Column", "N: Q12 (question)")
    visitor.select("Use it as", "ignore")
    visitor.see("11 questions")
    visitor.click("Undo my changes to the columns")
    visitor.see("12 questions")


def test_differently_named_questions_are_matched_only_once_confirmed(visitor):
    visitor.upload("answers", EXPORTS / "google_forms_download.csv")
    visitor.upload("qmatrix", EXPORTS / "q_grid_01.csv")
    visitor.see("name the questions differently")
    assert visitor.page.get_by_role("button", name="See who has mastered what").count() == 0
    visitor.pick("Yes, these match")
    visitor.see("12 questions, 4 skills")


def test_two_classes_combine_and_a_workbooks_skills_sheet_is_found(visitor):
    visitor.upload("answers", EXPORTS / "hand_two_sheets.xlsx", EXPORTS / "hand_plain.csv")
    visitor.see("56 students, 12 questions, 4 skills")
