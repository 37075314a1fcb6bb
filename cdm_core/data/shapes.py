"""Which sheet holds the answers, and which shape its table has."""

from cdm_core import limits
from cdm_core.data import words
from cdm_core.data.exports import platform_layout
from cdm_core.data.grid import Grid
from cdm_core.data.layout import Layout
from cdm_core.data.long import long_layout
from cdm_core.data.options import ReadOptions
from cdm_core.data.roles import IDENTITY_HEADINGS
from cdm_core.data.table import Table, find_table, question_label_share, transposed
from cdm_core.data.text import word
from cdm_core.data.wide import plain_layout
from cdm_core.errors import InputError

_KNOWN_HEADINGS = IDENTITY_HEADINGS | words.QUESTION
_MAX_COLUMNS = 6 * limits.MAX_ITEMS + 100  # an export has up to six columns for each question


def answers_sheet(grids: list[Grid]) -> Grid:
    """The first of the sheets that look most like results. A mistake in it never moves us on to another."""

    def promise(grid: Grid) -> tuple[bool, ...]:
        if word(grid.sheet) in words.SKILLS_SHEET | words.KEY:
            return ()
        try:
            layout = find_layout(grid, ReadOptions())
        except InputError:  # only a table of results is refused this early, and the user should hear why
            return (True, True)
        has_answers = bool(layout.questions) and bool(layout.answered().any())
        is_named = bool(layout.table.headed(IDENTITY_HEADINGS))
        is_export = layout.is_scored or layout.is_long
        return (has_answers, is_export, is_named, not layout.table.grid.transposed, len(layout.questions) > 1)

    return max(grids, key=promise) if len(grids) > 1 else grids[0]


def find_layout(grid: Grid, options: ReadOptions) -> Layout:
    table = find_table(grid, _KNOWN_HEADINGS, options.header_row)
    if options.transposed or (options.transposed is None and _has_questions_down_the_side(table)):
        table = transposed(table, _KNOWN_HEADINGS)
    limits.refuse_above(_MAX_COLUMNS, len(table.columns), "columns", "Split the test into parts.")
    roles = table.chosen_roles(options)
    return long_layout(table, roles) or platform_layout(table, roles) or plain_layout(table, roles, options.categorical)


def _has_questions_down_the_side(table: Table) -> bool:
    if table.header is None or len(table.columns) < 2:
        return False
    side, *others = table.columns.values()
    if len(side.values) < 0.8 * len(table.rows) or question_label_share([c.heading for c in others]) > 0.5:
        return False
    if word(side.heading) in words.QUESTION | words.QUESTION_NUMBER:
        return not table.headed(IDENTITY_HEADINGS)
    return question_label_share(side.values[:200], bare_numbers=False) > 0.5
