"""The Excel workbook. Text is always written as text, so a name can never become a formula, number or link."""

import io
from typing import Any

import pandas as pd
import xlsxwriter

from cdm_core.analysis.verdicts import CAUTION, FRAGILE, VERDICTS
from cdm_core.plots.teaching import VERDICT_COLOURS
from cdm_core.teaching.evidence import evidence
from cdm_core.teaching.follow_up import follow_ups
from cdm_core.teaching.questions import questions_to_review
from cdm_core.teaching.quiz import check_fitted_quiz
from cdm_core.teaching.view import ClassView

_MOST_ROWS = 100_000  # of a sheet with a row for each student and skill
_WIDEST = 70


def workbook(view: ClassView) -> bytes:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        for name, table in _sheets(view).items():
            sheet = _write(book, name, table)
            if name == "Verdicts":
                for verdict, colour in zip(VERDICTS, VERDICT_COLOURS, strict=True):
                    rule = {"type": "text", "criteria": "begins with", "value": verdict}
                    shade = book.add_format({"bg_color": colour})
                    sheet.conditional_format(1, 2, len(table), table.shape[1] - 1, rule | {"format": shade})
    return buffer.getvalue()


def _sheets(view: ClassView) -> dict[str, pd.DataFrame]:
    results, quiz = view.results, check_fitted_quiz(view.results)
    about = [view.title, CAUTION, view.lead, str(view.thresholds), *[f"* {FRAGILE}"] * bool(view.fragile.any())]
    about.append("“Chances” holds the chance, from 0 to 1, that a student has a skill. It is not a mark.")
    sheets = {"Overview": view.overview, "Verdicts": view.verdict_table()}
    if view.verdicts.size <= _MOST_ROWS:
        asks = follow_ups(view).drop(columns="bits")
        sheets |= {
            "Groups": view.groups(),
            "Evidence": evidence(view),
            "Follow-up": asks,
            "Answers": view.answer_table(),
        }
    else:
        about.append("With so many students, the groups, evidence, follow-ups and answers are left out.")
    flags = questions_to_review(results.dataset, results.fit.spec.model)
    return {
        "About": pd.DataFrame({"About this workbook": [*about, *view.notes, f"Method: {results.settings}"]}),
        **sheets,
        "Chances": view.probability_table().round(3),
        "Questions": flags.drop(columns="strength"),
        "Quiz advice": pd.DataFrame({"advice": [*quiz.separation, *quiz.advice_lines, quiz.best_addition]}),
    }


def _write(book: Any, name: str, table: pd.DataFrame) -> Any:
    sheet, heading = book.add_worksheet(name), book.add_format({"bold": True, "bottom": 1})
    wrapped = book.add_format({"text_wrap": True, "valign": "top"})
    for column, (title, values) in enumerate(table.items()):
        cells = values.tolist()
        longest = max(len(str(cell)) for cell in [title, *cells[:200]])
        sheet.set_column(column, column, min(longest + 4, _WIDEST), wrapped)
        sheet.write_string(0, column, str(title), heading)
        for row, cell in enumerate(cells, 1):
            if isinstance(cell, str):
                sheet.write_string(row, column, cell)
            elif pd.notna(cell):
                sheet.write(row, column, cell)
    sheet.freeze_panes(1, 0)
    if table.shape[1] > 1:
        sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
    return sheet
