import io
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from benchmarks.classrooms import classroom
from cdm_core.analysis.results import Results
from cdm_core.analysis.verdicts import CAUTION
from cdm_core.data import QMatrix
from cdm_core.datasets import Dataset
from cdm_core.engine.fit import Fit, prepare
from cdm_core.models.model import Draws
from cdm_core.models.spec import ModelSpec
from cdm_core.reports.files import table_bytes
from cdm_core.reports.saved import save
from cdm_core.reports.student_pages import student_pages
from cdm_core.reports.teacher import CLASS_REPORT, REPORT_FILES, STUDENT_PAGES, WORKBOOK, report_files
from cdm_core.teaching.view import ClassView


@pytest.fixture(scope="module")
def files(awkward_results):
    return report_files(awkward_results)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report from the disk. It may ask for nothing else."""
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))

    def open_report(content):
        (tmp_path / "report.html").write_bytes(content)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert requests == [(tmp_path / "report.html").as_uri()]


def crowded_results(n_skills, n_items, word):
    """Long names and random answers, which need the most explaining. The parameters are set, as a fit would be slow."""
    rng = np.random.default_rng(0)
    items = tuple(f"{n} {word * 30}" for n in range(n_items))
    needs = np.eye(n_skills, dtype=bool)[np.arange(n_items) % n_skills] | (rng.random((n_items, n_skills)) < 0.15)
    qmatrix = QMatrix(items, tuple(f"{n} {word * 5}" for n in range(n_skills)), needs)
    answers = (rng.random((6, n_items)) < np.linspace(0.2, 0.9, 6)[:, None]).astype(int)
    responses = replace(classroom(0, students=6)[0], items=items, answers=answers, categories=())
    model, _ = prepare(responses, qmatrix, ModelSpec(structure="independent"))
    probabilities = model.items.with_quality(np.full(n_items, 0.2), np.full(n_items, 0.1), rng)
    draws = Draws(probabilities[None], np.full((1, 2**n_skills), 0.5**n_skills))
    return Results(Dataset(word * 30, responses, qmatrix), Fit(responses, qmatrix, model, draws, "ml", 1, True, 0))


@pytest.mark.parametrize(
    "size", [(4, 12, "Fraction "), (4, 60, "Fraction "), (15, 60, "Mixed NUMBERS "), (15, 60, "分数の計算")]
)
def test_each_student_prints_on_one_page_with_nothing_cut_off(opened, size):
    page = opened(student_pages(ClassView(crowded_results(*size))))
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 6
    page.emulate_media(media="print")
    assert page.locator("section").evaluate_all("all => all.map(s => s.scrollHeight - s.clientHeight)") == [0] * 6
    assert min(map(int, re.findall(r'style="font-size: (\d+)pt', page.content()))) >= 6


def test_a_student_page_names_nobody_else_and_needs_no_colour(opened, files, awkward_results):
    pages = opened(files[STUDENT_PAGES]).locator("section")
    names = ClassView(awkward_results).names.tolist()
    assert pages.locator("h1").all_inner_texts() == names
    for name, text in zip(names, pages.all_inner_texts(), strict=True):
        assert {other for other in names[6:] if other in text} <= {name}  # the first six also name skills
        assert len(re.findall("○ Not yet|◐ Unclear|● Has it", text)) == 6
        assert CAUTION in text


@pytest.mark.parametrize("name", [CLASS_REPORT, STUDENT_PAGES])
def test_awkward_names_stay_text_in_html(opened, files, awkward_names, name):
    page = opened(files[name])
    text = page.inner_text("body")
    assert all(words in text for words in (*awkward_names, "Thảo Nguyễn", "雨桐 林", "<i>quiz</i>", CAUTION))
    assert page.locator("img, a, i, script, b:text-is('x')").count() == 0


def test_awkward_names_stay_text_in_the_workbook_and_tables(files, awkward_names, awkward_results):
    book = openpyxl.load_workbook(io.BytesIO(files[WORKBOOK]))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    assert CAUTION in [cell.value for cell in cells]
    heading, *rows = book["Chances"].values
    assert heading == ("student", "id", *awkward_names)
    assert tuple(row[0] for row in rows) == awkward_results.fit.responses.students
    assert np.array([row[2:] for row in rows]) == pytest.approx(awkward_results.scores.traits, abs=5e-4)
    groups = table_bytes(ClassView(awkward_results).groups()).decode()
    assert groups.count("=1+1") == groups.count("'=1+1") > 0


def test_report_command(cdm, awkward_results, tmp_path):
    save(awkward_results, tmp_path / "a.cdm")
    command = ("report", tmp_path / "a.cdm", "--out", tmp_path / "out")
    assert cdm(*command, "--class", "7B", "--thresholds", 0.1, 0.9)[0] == 0
    assert all((tmp_path / "out" / name).is_file() for name in REPORT_FILES)
    pages = (tmp_path / "out" / STUDENT_PAGES).read_text(encoding="utf-8")
    assert pages.count("<section") == pages.count("at least 9 chances in 10") == 10
    assert cdm(*command, "--thresholds", 0.9, 0.1)[0] == 2
