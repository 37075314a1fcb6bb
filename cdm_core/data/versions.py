"""Files that hold several quizzes, or several versions of one, in which “Q1” is not always the same question."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from cdm_core.data import words
from cdm_core.data.grid import Column
from cdm_core.data.layout import Layout, Question
from cdm_core.data.options import ReadOptions, Role
from cdm_core.data.text import listed, quoted
from cdm_core.errors import InputError

ONE_TO_A_FILE = "Give each quiz, or each version of it, a file of its own."
_OR_IGNORE = "If they do not differ, give that column the role “ignore” (--role COLUMN=ignore)."


def refuse_several_quizzes(layout: Layout, options: ReadOptions) -> None:
    titles = _varying(layout, layout.questions, words.QUIZ, options)
    # Beside a row of marks, a short cell under “Test” is more likely a score or a grade.
    if titles and (layout.is_long or titles.share(lambda text: sum(map(str.isalpha, text)) > 2) > 0.5):
        raise InputError(
            f"The column {quoted(titles.heading)} names several quizzes whose questions have the same names: "
            f"{listed(titles.values, 3)}. {ONE_TO_A_FILE} {_OR_IGNORE}"
        )


def refuse_one_key_for_several_versions(layout: Layout, options: ReadOptions) -> None:
    to_mark = [question for question in layout.questions if question.key and not question.chosen]
    if versions := _varying(layout, to_mark, words.VERSION, options):
        raise InputError(
            f"There is one key, but the column {quoted(versions.heading)} names several versions: "
            f"{listed(versions.values, 3)}. {ONE_TO_A_FILE} {_OR_IGNORE}"
        )


def _varying(
    layout: Layout, questions: Sequence[Question], headings: Collection[str], options: ReadOptions
) -> Column | None:
    """The cells under such a heading that stand beside one question's answers, if they are not all alike."""
    table = layout.table
    for position in table.headed(headings):
        if layout.roles[position] == Role.IGNORE and position not in table.chosen_roles(options):
            for question in questions:
                beside = replace(table.columns[position], rows=question.cells.rows)
                beside = beside.take(beside.filled & beside.answered & question.cells.answered)
                is_code = len(beside.values) == len(beside.rows) > 2  # such as a candidate's exam number
                if beside.folded_codes.any() and not is_code:
                    return beside
    return None
