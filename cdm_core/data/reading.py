"""Reading a file of answers, with an account of how it was read."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from cdm_core import limits
from cdm_core.data import scoring
from cdm_core.data.categories import as_categories, holds_categories
from cdm_core.data.files import naming, read_grids, sheets_to_try
from cdm_core.data.grid import Grid, Texts, letter
from cdm_core.data.keys import with_keys
from cdm_core.data.layout import Layout, Question
from cdm_core.data.options import WORK_IT_OUT, ReadOptions, Role
from cdm_core.data.responses import Responses, refuse_repeats
from cdm_core.data.roster import names_and_ids, note_namesakes, one_attempt_each, refuse_unrecognised_long, submitted
from cdm_core.data.rows import student_rows
from cdm_core.data.shapes import answers_sheet, find_layout
from cdm_core.data.source import Source
from cdm_core.data.text import counted, joined, quoted
from cdm_core.data.versions import refuse_one_key_for_several_versions, refuse_several_quizzes
from cdm_core.data.wide import refuse_unheaded
from cdm_core.errors import InputError


@dataclass(frozen=True)
class ColumnRole:
    position: int
    letter: str
    heading: str
    role: Role


@dataclass(frozen=True, eq=False)
class Outline:
    """How the table was found, in the terms of `ReadOptions`."""

    sheets: tuple[str, ...] = ()  # empty for a text file
    sheet: str | None = None
    header_row: int = 0
    transposed: bool = False
    columns: tuple[ColumnRole, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Preview(Outline):
    cells: tuple[tuple[str, ...], ...]  # the top of the sheet as it is, from cell A1


@dataclass(frozen=True, eq=False, kw_only=True)
class Reading(Outline):
    responses: Responses
    notes: tuple[str, ...]
    groups: dict[str, str] | None = None
    key: dict[str, str] = field(default_factory=dict)
    chosen: Texts | None = None  # students by items; empty where nothing was chosen
    cohorts: tuple[str, ...] = ()


def preview(source: Source, options: ReadOptions = WORK_IT_OUT, rows: int = 50) -> Preview:
    """The raw cells and the best guess at their layout. Raises only if the file has no cells to show."""
    grids = read_grids(source, options.encoding)
    grid = answers_sheet([grid for grid in grids if grid.sheet == options.sheet] or grids)
    outline = Outline(_sheet_names(grids), grid.sheet or None)
    # Corrections that do not fit are dropped, so that the controls for undoing them can still be shown.
    for attempt in (options, replace(options, roles={}), WORK_IT_OUT, ReadOptions(header_row=0)):
        with suppress(InputError):
            outline = _outline(grids, find_layout(grid, attempt), attempt)
            break
    return Preview(**vars(outline), cells=tuple(tuple(grid.row(n)) for n in range(len(grid.codes))[:rows]))


def read_answers(source: Source, options: ReadOptions = WORK_IT_OUT) -> Reading:
    grids = read_grids(source, options.encoding)
    grid = answers_sheet(sheets_to_try(source, grids, options))
    with naming(source.name, grid.sheet if len(grids) > 1 else ""):
        layout = find_layout(grid, options)
        return _read(layout, _outline(grids, layout, options), options)


def _read(layout: Layout, outline: Outline, options: ReadOptions) -> Reading:
    if not layout.questions or not len(layout.table.rows):
        raise InputError(
            "No questions with answers were found. Give one row per student and one column per question, "
            "or choose the sheet, the header row and the columns' roles (--sheet, --header-row, --role)."
        )
    limits.refuse_above(limits.MAX_ITEMS, len(layout.questions), "questions", "Split the test into parts.")
    notes = _layout_notes(layout, outline)
    layout, groups = student_rows(layout, notes)
    if not len(layout.table.rows):
        raise InputError("There are no students under the headings. Give one row per student.")
    refuse_unheaded(layout)
    items = tuple(question.name for question in layout.questions)
    refuse_repeats(items, "question")
    refuse_several_quizzes(layout, options)
    layout = one_attempt_each(layout, options.attempt or "first", notes)
    limits.refuse_above(limits.MAX_STUDENTS, len(layout.table.rows), "students", "Use a sample of them.")
    students, ids = names_and_ids(layout)
    if not options.roles:
        refuse_unrecognised_long(layout, students)
    note_namesakes(students, ids, notes)
    sat = submitted(layout)
    layout = replace(layout, questions=tuple(with_keys(layout.questions, options, notes)))
    refuse_one_key_for_several_versions(layout, options)

    def place(question: Question, row: int) -> str:
        return f"cell {question.cells.address(row)} ({question.name}, {students[row]})"

    if options.categorical and holds_categories(layout):
        scored = as_categories(layout.questions, place)
    else:
        scored = scoring.right_or_wrong(layout, sat, options, place, notes)
    totals = headline(int(sat.sum()), len(sat), len(items))
    return Reading(
        **vars(outline),
        responses=Responses(students, ids, items, scored.answers, scored.categories),
        notes=(f"{totals}, {scored.skipped:,} skipped.", *notes),
        groups=groups,
        key={question.name: question.key for question in layout.questions if question.key},
        chosen=_chosen(layout),
    )


def _sheet_names(grids: list[Grid]) -> tuple[str, ...]:
    return tuple(grid.sheet for grid in grids if grid.sheet)


def _outline(grids: list[Grid], layout: Layout, options: ReadOptions) -> Outline:
    table = layout.table
    header_row = 0 if table.header is None else table.header + 1
    if table.grid.transposed:  # the file's own row, which now is the first column
        header_row = min(table.columns, default=0) + 1 if options.header_row is None else options.header_row
    columns = tuple(ColumnRole(at, letter(at), table.label(at), role) for at, role in layout.roles.items())
    return Outline(_sheet_names(grids), table.grid.sheet or None, header_row, table.grid.transposed, columns)


def headline(sat: int, students: int, items: int) -> str:
    return f"{sat:,} sat it, {students - sat:,} absent, {counted(items, 'question')}"


def _layout_notes(layout: Layout, outline: Outline) -> list[str]:
    table, notes = layout.table, []
    if layout.platform:
        notes.append(f"The layout is that of {layout.platform.name}.")
    if table.grid.guessed_encoding:
        notes.append(f"The text was read as {table.grid.guessed_encoding}. If names look wrong, name another encoding.")
    if len(outline.sheets) > 1:
        notes.append(f"Of {len(outline.sheets)} sheets, only {quoted(table.grid.sheet)} was read.")
    if table.grid.transposed:
        notes.append("Each column was read as a student, and each row as a question.")
    elif table.header is None:
        notes.append("There is no row of headings, so the questions are numbered in order.")
    elif table.header > table.grid.filled_rows[0]:
        notes.append(f"The headings are in row {outline.header_row}. No row above them is a student.")
    ignored = [column.heading for column in outline.columns if column.role == Role.IGNORE]
    # A form repeats each question in the heading of its feedback column.
    has_feedback = layout.platform and layout.platform.feedback_offset
    feedback = {text for text in ignored if has_feedback and any(q.name in text for q in layout.questions)}
    phrases = [quoted(heading) for heading in ignored if heading not in feedback]
    if ignored:
        notes.append(f"Ignored columns: {joined(phrases + ['the feedback on each question'] * bool(feedback))}.")
    last_question = max(at for at, role in layout.roles.items() if role in (Role.QUESTION, Role.ITEM))
    short = table.rows[(table.grid.lengths[table.rows] <= last_question) & layout.answered()]
    if len(short):
        notes.append(
            f"Too few cells in {counted(len(short), 'row')}, starting with row {short[0] + 1}. "
            "The last questions were left blank there: check that no cell is missing earlier in the row."
        )
    return notes


def _chosen(layout: Layout) -> Texts | None:
    columns = [question.chosen or (question.cells if question.key else None) for question in layout.questions]
    if not any(columns):
        return None
    chosen = np.full((len(layout.table.rows), len(columns)), "", dtype=object)
    for position, column in enumerate(columns):
        if column:
            # Spellings that differ only in case are one option.
            spelling = {value.casefold(): value for value in [*reversed(column.values), layout.questions[position].key]}
            texts = column.map(({value: spelling[value.casefold()] for value in column.values}).__getitem__)
            is_key = column.among({layout.questions[position].key.casefold()})
            chosen[:, position] = np.where(column.answered | is_key, texts, "")
    return chosen
