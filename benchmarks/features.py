"""Every reader, analysis and report through the Python API, on small and large inputs."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter

from benchmarks.running import run_timings
from benchmarks.speed import simulated, timed
from cdm_core.analysis.components import principal_components
from cdm_core.analysis.results import Results, analyse
from cdm_core.checks.suite import CHECKS, check
from cdm_core.data import ReadOptions, Source, csv_bytes, read_answers
from cdm_core.datasets import Dataset
from cdm_core.errors import InputError
from cdm_core.lab.conflict import prior_conflict
from cdm_core.lab.overlay import prior_and_posterior
from cdm_core.lab.predictive import prior_predictive
from cdm_core.lab.sensitivity import power_scaling
from cdm_core.models.spec import ModelSpec
from cdm_core.reports.bundle import bundle_bytes
from cdm_core.reports.class_report import class_report
from cdm_core.reports.files import table_bytes, table_files
from cdm_core.reports.saved import open_saved, saved_bytes
from cdm_core.reports.student_pages import student_pages
from cdm_core.reports.workbook import workbook
from cdm_core.teaching.questions import questions_to_review
from cdm_core.teaching.quiz import check_fitted_quiz
from cdm_core.teaching.view import ClassView

_SIZES = ((30, 16, 4), (3000, 30, 5), (100_000, 40, 6))  # students, items, skills
_Work = dict[str, Callable[[], Any]]


def _excel(table: pd.DataFrame) -> bytes:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([list(table.columns), *table.to_numpy().tolist()]):
            sheet.write_row(number, 0, row)
    return buffer.getvalue()


def _readers(data: Dataset) -> _Work:
    wide = data.responses.to_frame().drop(columns="id")
    letters = wide.assign(**{item: np.where(wide[item] == "1", "A", "C") for item in data.responses.items})
    long = wide[:20_000].melt("student", var_name="question", value_name="score")  # more would pass 50 MB
    files = {
        "CSV of marks": (csv_bytes(wide), None),
        "CSV of options, with a key": (csv_bytes(letters), "A"),
        "CSV with a row for each answer": (csv_bytes(long), None),
        "Excel": (_excel(wide), None),
    }

    def reader(content: bytes, right: str | None) -> Callable[[], Any]:
        return lambda: read_answers(Source("answers", content), ReadOptions(right=right))

    return {name: reader(*file) for name, file in files.items()}


def _analyses(data: Dataset) -> _Work:
    results = analyse(data, ModelSpec())
    ml = analyse(data, ModelSpec(), "ml")

    def checking(name: str) -> Callable[[], Any]:
        return lambda: check(ml if name == "indices" else results, [name])

    return {
        "Score as many new students": lambda: results.score(data.responses),
        "Questions to look at again": lambda: questions_to_review(data),
        "Quiz advice": lambda: check_fitted_quiz(results),
        "Principal components": lambda: principal_components(data.responses),
        **{f"Check: {name}": checking(name) for name in CHECKS},
        "Prior predictions": lambda: prior_predictive(data, ModelSpec()),
        "Prior conflict": lambda: prior_conflict(data, ModelSpec()),
        "Prior beside posterior": lambda: prior_and_posterior(results),
        "Power-scaling": lambda: power_scaling(results),
        **_reports(results),
    }


def _reports(results: Results) -> _Work:
    saved = saved_bytes(results)
    return {
        "The tables as CSV": lambda: table_files(results.tables()),
        "Every profile's probability as CSV": lambda: table_bytes(results.profile_probabilities()),
        "Class report": lambda: class_report(ClassView(results)),
        "Student pages": lambda: student_pages(ClassView(results)),
        "Workbook": lambda: workbook(ClassView(results)),
        "Bundle": lambda: bundle_bytes(results),
        "Save": lambda: saved_bytes(results),
        "Open, to the students' table": lambda: open_saved("saved", saved).students,
    }


def _table(seed: int, work_on: Callable[[Dataset], _Work]) -> pd.DataFrame:
    def seconds(work: Callable[[], Any], repeats: int) -> float:
        try:
            return timed(work, repeats)
        except InputError:  # past a limit
            return np.nan

    columns = {}
    for students, items, skills in _SIZES:
        work = work_on(simulated(students, items, skills, seed))
        columns[f"{students:,} × {items}"] = {name: seconds(work[name], 3 if students < 100 else 1) for name in work}
    return pd.DataFrame(columns).reset_index(names="")


def readers(seed: int) -> pd.DataFrame:
    """Seconds to read"""
    return _table(seed, _readers)


def analyses(seed: int) -> pd.DataFrame:
    """Seconds after a default fit"""
    return _table(seed, _analyses)


if __name__ == "__main__":
    run_timings(__doc__, {"readers": readers, "analyses": analyses})
