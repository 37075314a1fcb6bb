"""Workbooks, archives, limits, and bytes that are not a table at all."""

import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdm_core import limits
from cdm_core.data import ReadOptions, Source, find_qmatrix, preview, read_answers, read_pairs, read_qmatrix
from cdm_core.errors import InputError

EXPORTS = Path(__file__).parents[1] / "exports"
MARKS = [["Name", "Q1", "Q2"], ["Ana", 1, 0], ["Ben", 0, 1]]


def workbook(far_cell=None, **sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if far_cell:
            sheet[far_cell] = "x"
    book.save(file)
    return Source("book.xlsx", file.getvalue())


def archive(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return Source("packed", file.getvalue())


def ods(empty_rows_before_the_last, empty_cells_before_the_last):
    def cell(value):
        return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in MARKS)
    content = (
        f'<office:document-content><table:table table:name="6B">{rows}'
        f'<table:table-row table:number-rows-repeated="{empty_rows_before_the_last}"><table:table-cell/>'
        "</table:table-row><table:table-row>"
        f'<table:table-cell table:number-columns-repeated="{empty_cells_before_the_last}"/>{cell("checked")}'
        "</table:table-row></table:table></office:document-content>"
    )
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return archive({"mimetype": mimetype, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def test_opendocument():
    assert read_answers(ods(2, 5)).responses.answers.tolist() == [[1, 0], [0, 1]]


def test_the_sheet_is_found_or_named():
    book = workbook(
        Cover=[["Fractions"]], Map=[["Question", "Add"], ["Q1", 1], ["Q2", 1]], A=MARKS, B=[MARKS[0], ["Cy", 1, 1]]
    )
    assert (read_answers(book).sheet, read_answers(book).sheets) == ("A", ("Cover", "Map", "A", "B"))
    assert read_answers(book, ReadOptions(sheet="b")).responses.students == ("Cy",)
    assert find_qmatrix(book).skills == read_qmatrix(book).skills == ("Add",)
    with pytest.raises(InputError, match="no sheet “C”"):
        read_answers(book, ReadOptions(sheet="C"))


def test_a_mistake_does_not_move_the_reader_to_another_sheet():
    with pytest.raises(InputError, match=r"book.xlsx, sheet “A”: The cell B4 .* “#DIV/0!”"):
        read_answers(workbook(A=[*MARKS, ["Cy", "#DIV/0!", 1]], B=MARKS))


def test_a_cell_in_the_far_corner_is_refused():
    for source in workbook("XFD1048576", A=MARKS), ods(1_000_000, 16_000):
        with pytest.raises(InputError, match="stray cells"):
            read_answers(source)
    with pytest.raises(InputError, match="stray cells"):
        read_answers(Source.from_text("wide.csv", "a,b\n" * 5000 + "," * 16_000))


@pytest.mark.parametrize("member", ["quiz.csv", "xl/workbook.xml"])
def test_an_archive_that_unpacks_too_far_is_refused(member, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read_answers(archive({member: b"0" * 2**21}))


def test_large_and_missing_files(tmp_path):
    path = tmp_path / "quiz.csv"
    with pytest.raises(InputError, match=r"quiz\.csv cannot be opened"):
        Source.from_path(path)
    with path.open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit of 50 MB"):
        Source.from_path(path)


def test_too_many_questions():
    text = ",".join(f"Q{n}" for n in range(1001)) + "\n" + "1," * 1000 + "0"
    with pytest.raises(InputError, match="1,001 questions"):
        read_answers(Source.from_text("wide.csv", text))


CELLS = [
    *["", "", "0", "1", "1", "2", "0.5", "-", "x", "✓", "a", "abs", "Ana", "a@b.org", "1 / 2", "2025-03-11 9:00"],
    *["Name", "ID", "Q1", "Q2", "Question", "Skill", "Score", "Answer", "Key", "Max", "Class", "Total", "Attempt"],
    *["Q1 [Score]", "Q. 1 /1.00", "Grade/1", "1: a", "1: a (1 pts)"],
]
TABLES = st.lists(st.lists(st.sampled_from(CELLS), max_size=6).map(",".join), max_size=7).map("\n".join)


@st.composite
def damaged_exports(draw):
    names = ["hand_two_sheets.xlsx", "google_forms_download_attempts.zip", "hand_key_row.csv", "q_list.csv"]
    content = (EXPORTS / draw(st.sampled_from(names))).read_bytes()
    start = draw(st.integers(0, len(content)))
    return content[:start] + draw(st.binary(max_size=4)) + content[start + draw(st.integers(0, 40)) :]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.binary(max_size=200) | TABLES.map(str.encode) | damaged_exports(), st.booleans())
def test_any_bytes_give_data_or_a_message_that_names_the_file(content, categorical):
    source = Source("upload", content)
    letters = Source.from_text("letters", "Name,Q1,Q2\nAna,a,1")
    readers = [
        lambda: read_answers(source, ReadOptions(categorical=categorical)),
        lambda: read_answers(letters, ReadOptions(key_file=source)),
        *(lambda read=read: read(source) for read in (read_qmatrix, find_qmatrix, preview)),
        lambda: read_pairs(source, ["1", "Q1"]),
    ]
    for read in readers:
        try:
            read()
        except InputError as error:
            assert str(error).startswith(("upload", "letters"))
