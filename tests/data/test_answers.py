"""Small sheets that each test one rule of reading, one refusal or one correction."""

import pytest

from cdm_core.data import KeyNeeded, ReadOptions, Role, Source, combine, preview, read_answers
from cdm_core.errors import InputError
from tests.data.sheets import read, shown, source

LAYOUTS = {
    "all right, all wrong, unanswered": ("Name,Q1,Q2,Q3|Ana,1,0,|Ben,1,0,", "Ana:10- Ben:10-"),
    "unanswered with text headings": ("Name,Add,Halve,Round|Ana,,0,|Ben,,1,|Cy,,1,", "Ana:-0- Ben:-1- Cy:-1-"),
    "topics that sound like statistics": ("Name,Mean,Median,Sum|Ana,1,0,0|Ben,0,0,1", "Ana:100 Ben:001"),
    "spare rows": ("No.,Name,Q1,Q2,Total|1,Ana,1,0,1|2,,,,0|3,Ben,0,1,1|4,,,,0", "Ana:10 Ben:01"),
    "one question": ("Name,Q1|Ana,1|Ben,0|Cy,1", "Ana:1 Ben:0 Cy:1"),
    "one column": ("Q1|1|0|1", "1:1 2:0 3:1"),
    "one student": ("Name,Q1,Q2|Ana,1,0", "Ana:10"),
    "absent and namesakes": ("Name,Q1,Q2|Ana,1,0|Ana,0,1|Ben,,", "Ana:10 Ana:01 Ben:--"),
    "odd names": (
        "Name,Q1,Q2|NA,1,0|None,0,1|'=1+1,1,1|Total Recall,0,0|Max,0,1",
        "NA:10 None:01 =1+1:11 Total Recall:00 Max:01",
    ),
    "label with an ID": ("Name,ID,Q1,Q2|Key,07,1,0|Ana,08,0,1|Mean,09,1,1", "Key:10 Ana:01 Mean:11"),
    "lone ID": ("ID,Q1,Q2|007,1,0|07,0,1", "007:10 07:01"),
    "numbered rows": ("case,a,b|1,1,0|2,0,1|3,1,1", "1:10 2:01 3:11"),
    "scattered numbers": ("kod,a,b|14,1,0|3,0,1|27,1,1", "14:10 3:01 27:11"),
    "pandas index": (",Q1,Q2|0,1,0|1,0,1|2,1,1", "0:10 1:01 2:11"),
    "R": ('"","V1","V2"|"1",1,NA|"2",0,1', "1:1- 2:01"),
    "no names": ("Q1,Q2|1,0|,|0,1", "1:10 2:-- 3:01"),
    "no headings": ("Ana,1,0,1|Ben,0,0,1|Cy,1,1,1", "Ana:101 Ben:001 Cy:111"),
    "no headings, first absent": ("Ana,,,|Ben,0,0,1|Cy,1,1,1", "Ana:--- Ben:001 Cy:111"),
    "no headings or names": ("0,1|1,1|0,0", "1:01 2:11 3:00"),
    "no headings, numbered": ("1,1,0|2,0,1|3,1,1", "1:10 2:01 3:11"),
    "only e-mail": ("Email,Q1,Q2|ana@example.org,1,0|ben@example.org,0,1", "ana:10 ben:01"),
    "names last": ("Q1,Q2,Name|1,0,Ana|0,1,Ben", "Ana:10 Ben:01"),
    "unknown language": (
        "Oppilas,Ryhmä,T1,T2,T3,Yhteensä|Aino,6B,1,0,1,2|Eero,6B,0,0,1,1|Onni,6B,1,1,1,3|Keskiarvo,,0.67,0.33,1,2",
        "Aino:101 Eero:001 Onni:111",
    ),
    "unknown total": ("Kto,Suma liczb,Iloraz,Razem|Ala,1,1,2|Ola,0,1,1|Jan,0,0,0", "Ala:11 Ola:01 Jan:00"),
    "subtotals": (
        "Name,Q1,Q2,Part 1,Q3,Q4,Part 2,Total|Al,1,0,1,1,1,2,3|Bo,0,1,1,0,0,0,1|Cy,1,1,2,1,0,1,3",
        "Al:1011 Bo:0100 Cy:1110",
    ),
    "totals by skill": (
        "Name,Q1,Q2,Q3,Q4,Adding total,Subtotal|Al,1,0,1,1,2,1|Bo,0,1,0,0,0,1|Cy,1,1,0,1,1,2",
        "Al:1011 Bo:0100 Cy:1101",
    ),
    "a question worth more, not a subtotal": (
        "Name,Q1,Q2,Essay (2 marks),Q3|Al,1,0,2,1|Bo,0,1,2,0|Cy,1,1,0,0",
        "Al:1011 Bo:0110 Cy:1100",
    ),
    "facts about students": ("Name,EAL,Age,Q1,Q2,Q3,Pass?|Al,1,12,1,0,1,yes|Bo,0,11,0,1,0,no", "Al:101 Bo:010"),
    "words to spell": ("Name,present,send,age|Al,1,0,1|Bo,0,1,0", "Al:101 Bo:010"),
    "transposed": ("Question,Ana,Ben,Cy|Q1,1,0,1|Q2,0,0,1|Total,1,0,2", "Ana:10 Ben:00 Cy:11"),
    "transposed, no corner": ("Quiz||,Ana,Ben,Cy|Q1,1,0,1|Q2,0,0,1", "Ana:10 Ben:00 Cy:11"),
    "long": ("student,item,score|Ana,a,1|Ana,b,0|Ben,b,1|Cy,a,0", "Ana:10 Ben:-1 Cy:0-"),
    "maxima in headings": ("Name,Q1 (2),Q2 /3,Add (2 marks)|Ana,2,2,1|Ben,1,3,1", "Ana:100 Ben:010"),
    "maxima above": ("Out of,2,3|Name,Q1,Q2|Ana,2,2|Ben,1,2", "Ana:10 Ben:00"),
    "marks with no maxima": ("Name,Q1,Q2|Ana,2,3|Ben,1,3|Cy,0,2|Di,2,0", "Ana:11 Ben:01 Cy:00 Di:10"),
    "merged headings": ("Name,Questions,,|,1,2,3|Ana,1,0,1|Ben,0,0,1", "Ana:101 Ben:001"),
    "skills above": (",Add,Add,Halve|Name,Q1,Q2,Q3|Ana,1,0,1|Ben,0,0,1", "Ana:101 Ben:001"),
    "repeated headings": ("Name,Q1,Q2|Ana,1,0|Name,Q1,Q2|Ben,0,1", "Ana:10 Ben:01"),
    "remark": ("Name,Q1,Q2|Ana,1,0|Ben,0,1|Cy,,|Note: resit on Friday", "Ana:10 Ben:01 Cy:--"),
    "subheadings": ("Name,Q1,Q2|Period 1,,|Ana,1,0|2nd period,,|Ben,0,1|7B,,|Cy,1,1|Di,,", "Ana:10 Ben:01 Cy:11 Di:--"),
    "a subheading with a formula": ("Name,Q1,Q2,Total|Set 1,,,0|Ana,1,0,1|Ben,1,1,2", "Ana:10 Ben:11"),
    "a title under the headings": ("Name,Q1,Q2|Quiz 3: fractions,,|Ana,1,0|Ben,0,1", "Ana:10 Ben:01"),
    "an absent team": ("Team,Q1,Q2|Group 1,1,0|Group 2,,|Group 3,0,1", "Group 1:10 Group 2:-- Group 3:01"),
    "each class's statistics": (
        "Name,Q1,Q2|Al,1,0|Bo,0,1|Period 1 average,0.5,0.5|7A total,1,1|Cy,1,1|Average (set 2),1,1|Grand total,2,2",
        "Al:10 Bo:01 Cy:11",
    ),
    "the key on each page": ("Name,Q1,Q2|KEY,A,B|Ana,A,C|Key,a,b|Ben,C,B", "Ana:10 Ben:01"),
    "a student called Key": ("Name,Q1,Q2|Key A,1,0|Ben,0,1", "Key A:10 Ben:01"),
    "percentages": ("Name,Q1,Q2|Ana,100%,0%|Ben,50 %,100.00%|Cy,,0%", "Ana:10 Ben:01 Cy:-0"),
    "marks out of": ("Name,Q1,Q2|Ana,1/1,0/2|Ben,0/1,2 / 2|Cy,1/1,1/2", "Ana:10 Ben:01 Cy:10"),
    "a grade under Test": ("Name,Q1,Q2,Test|Ana,1,0,B|Ben,0,1,A+|Cy,1,1,C", "Ana:10 Ben:01 Cy:11"),
    "exam numbers": ("Name,ID,Exam number,Q1|Al,s1,abc1,1|Bo,s2,abc2,0|Cy,s3,abc3,1", "Al:1 Bo:0 Cy:1"),
    "versions already marked": ("Name,Version,Q1,Q2|Ana,A,1,0|Ben,B,0,1", "Ana:10 Ben:01"),
    "numeric key": ("Name,Q1,Q2|Key,2,4|Ana,2,1|Ben,3,4", "Ana:10 Ben:01"),
    "attempt numbers": ("Name,Attempt,Q1,Q2|Ana,2,1,1|Ben,1,0,1|Ana,1,0,0", "Ana:00 Ben:01"),
    "nobody has full marks": (
        "Nimi,Arvosana/3.00,Kys. 1 /1.00,Kys. 2 /2.00|Aino,2.00,1.00,1.00|Eero,0.00,-,-|Onni,-,-,-",
        "Aino:10 Eero:00 Onni:--",
    ),
    "not marked yet": (
        "Name,Why?,Why? [Score],Add,Add [Score]|Ana,so,-- / 1,2,1.00 / 1|Ben,as,1.00 / 1,,-- / 1",
        "Ana:-1 Ben:10",
    ),
    "retake listed first": (
        "Timestamp,Email,Add,Add [Score]|2025/03/11 1:00 PM,a@x.org,2,1 / 1|2025/03/11 9:00 AM,a@x.org,3,0 / 1",
        "a:0",
    ),
    "translated blocks": (
        "Tunnus,Sukunimi,Etunimi,Kys-ID,Kysymys,Vastaus,Enintään,Auto,Käsin"
        "|av1,Virta,Aino,Kys-ID 1,Laske,4,2,0,2|av1,Virta,Aino,Kys-ID 2,Jaa,3,1,0,"
        "|ek2,Koski,Eero,Kys-ID 1,Jaa,5,1,1,|ek2,Koski,Eero,Kys-ID 2,Laske,1,2,1,",
        "Aino Virta:10 Eero Koski:01",
    ),
}


@pytest.mark.parametrize(("text", "wanted"), LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(text, wanted):
    assert shown(read(text)) == wanted


@pytest.mark.parametrize("stray", ["2", "7", "11", "-1", "99", "x", "o", "yes", "?", "1O", "#REF!"])
@pytest.mark.parametrize("headings", ["Q1,Q2,Q3", "Add,Halve,Round", "1,2,3"])
@pytest.mark.parametrize("column", range(3))
@pytest.mark.parametrize("categorical", [False, True])
def test_a_stray_value_names_its_cell(stray, headings, column, categorical):
    cells = ["1", "0", "1"]
    cells[column] = stray
    with pytest.raises(InputError) as refusal:
        read(f"Name,{headings}|Ben,0,0,1|Cy,1,1,0|Di,1,0,0|Ed,0,1,1|Ana,{','.join(cells)}", categorical=categorical)
    place = f"cell {'BCD'[column]}6 ({headings.split(',')[column]}, Ana)"
    assert str(refusal.value).startswith(f"quiz.csv: The {place} holds “{stray}”.")


TWO_VERSIONS = "Name,Version,Q1,Q2|KEY,,A,B|Ana,A,A,B|Ben,B,A,C"
REFUSALS = {
    "code for missing": ("Name,Q1,Q2|A a,1,9|B b,0,9|C c,1,9|D d,0,1|E e,1,0", "cell C2 .* holds “9”"),
    "stray with no names": ("a,b|0,1|7,0|1,1", r"cell A3 \(a, 2\)"),
    "stray in a transposed sheet": ("Question,Ana,Ben|Q1,1,0|Q2,0,1|Q3,7,1", r"cell B4 \(Q3, Ana\)"),
    "stray among ticks": ("Name,Q1,Q2|Ana,✓,x|Ben,o,✓", "cell B3 .* tick or a cross"),
    "above full marks": ("Name,Q1,Q2|Max marks,1,2|Ana,1,3", "cell C3 .* more than full marks"),
    "bad full marks": ("Name,Q1,Q2|Max marks,1,two|Ana,1,0", "cell C2 gives “two”"),
    "slipped row": ("Name,Q1,Q2|Ana,1,0|Ben,0,,1|Cy,1,1", "cell D3 .* no heading"),
    "repeated question": ("Name,Q1,Q1|Ana,1,0", "“Q1” appears 2 times"),
    "Max or maximum": ("Name,Q1,Q2|Max,1,1|Ana,1,0", "unclear whether “Max” in row 2"),
    "no wrong answers": ("Name,Q1,Q2|Al,1,|Bo,,1|Cy,1,1|Di,1,|Ed,,1", "--blank wrong"),
    "unclosed quotation": ('Name,Q1|"Ana,1|Ben,0', "quotation mark"),
    "no questions": ("Name,Comment|Ana,good", "No questions"),
    "no students": ("Name,Q1,Q2", "No questions with answers"),
    "empty": ("", "no table"),
    "half a second attempt": ("student,item,score|Ana,a,1|Ana,b,0|Ana,a,0", "cell B4 repeats"),
    "unknown long table": ("Kuka,Mikä,Tulos|Al,1,1|Al,2,0|Bo,1,1|Bo,2,1|Cy,1,0|Cy,2,0", "role “item”"),
    "unknown marks in a pivot table": ("Name,Question,Got|Al,Q1,1|,Q2,0|Bo,Q1,1|,Q2,1|Cy,Q1,0|,Q2,1", "role “item”"),
    "two keys": ("Name,Q1,Q2|KEY,A,B|Ana,A,B|KEY,A,D|Cy,C,D", "cell C4 gives “D” as the key .* also gives “B”"),
    "two versions' keys": ("Name,Q1,Q2|Key A,A,B|Key B,C,D|Ana,A,B|Cy,C,D", "cell B3 gives “C” as the key"),
    "one key, two versions": (TWO_VERSIONS, "one key, but the column “Version” names several versions: “A”, “B”"),
    "two full marks": ("Name,Q1,Q2|Out of,2,2|Ana,2,1|Out of,2,3|Cy,1,3", "cell C4 gives “3” .* also gives “2”"),
    "a column of quizzes": ("Name,Quiz,Q1,Q2|Al,Halves,1,0|Bo,Halves,0,1|Al,Tenths,1,1", "“Halves”, “Tenths”"),
    "a quiz under a quiz": ("Quiz 1,,|Name,Q1,Q2|Al,1,0||Quiz 2|Name,Q1,Q2|Al,1,1", "cell A5 begins another quiz"),
    "stray among percentages": ("Name,Q1,Q2|Ana,100%,0%|Ben,1000%,100%", "cell B3 .* as the others are typed"),
    "fractions as answers": ("Name,Q1,Q2|Ana,3/4,2/5|Ben,3/4,5/5|Cy,1/4,2/5", "no key"),
    "another quiz's key": ("Name,Q1,Q2,Q3|Key,7,8,9|Ana,a,b,c", "Nobody gave"),
}


@pytest.mark.parametrize(("text", "message"), REFUSALS.values(), ids=REFUSALS)
def test_refusals_name_the_file_and_leave_a_preview(text, message):
    with pytest.raises(InputError, match=f"^quiz.csv: .*{message}"):
        read(text)
    if message not in ("no table", "quotation mark"):
        assert preview(source(text)).cells[0][0] == text.partition(",")[0]


PART_MARKS = "Name,Q1,Q2|Max marks,1,4|Ana,,2|Ben,1,1|Cy,,"
LETTERS = "Name,Q1,Q2|Ana,A,b|Ben,c,B|Cy,C,"
CORRECTIONS = {
    "pass mark": (PART_MARKS, {"pass_mark": 0.5}, "Ana:-1 Ben:10 Cy:--"),
    "blank is wrong": (PART_MARKS, {"blank": "wrong"}, "Ana:00 Ben:10 Cy:--"),
    "blank is missing": ("Name,Add,Add [Score]|Al,,0 / 1|Bo,3,0 / 1", {"blank": "missing"}, "Al:- Bo:0"),
    "typed key": (LETTERS, {"key": {"1": "c", "Question 2": "B"}}, "Ana:01 Ben:11 Cy:1-"),
    "key file": (LETTERS, {"key_file": source("Item,Points,Key|Q2,1,B|Q1,1,A")}, "Ana:11 Ben:01 Cy:0-"),
    "key file across": (LETTERS, {"key_file": source("Q1,Q2|A,B")}, "Ana:11 Ben:01 Cy:0-"),
    "key over scores": ("Name,Add,Add [Score]|Al,2,0 / 1|Bo,3,1 / 1", {"key": {"Add": "2"}}, "Al:1 Bo:0"),
    "key for marks": ("Name,Q1,Q2|Al,1,0", {"key": {"Q1": "A", "Q2": "B"}}, "Al:10"),
    "right answer": ("Name,Q1,Q2|Ana,Yes,no|Ben,NO,yes", {"right": "yes"}, "Ana:10 Ben:01"),
    "versions that do not differ": (TWO_VERSIONS, {"roles": {"Version": "ignore"}}, "Ana:11 Ben:10"),
    "header row": ("Name,a,b|Pupil,c,d|Ana,1,0", {"header_row": 2}, "Ana:10"),
    "no header row": ("Ana,A,B|Ben,B,B", {"header_row": 0, "right": "b"}, "Ana:01 Ben:11"),
    "transposed": ("Topic,Ana,Ben|Add,1,0|Halve,1,1", {"transposed": True}, "Ana:11 Ben:01"),
    "ignore by heading": ("Name,EAL,Q1|Ana,1,0|Ben,0,1", {"roles": {"eal": "ignore"}}, "Ana:0 Ben:1"),
    "question by letter": ("Name,Q1,Class|Ana,1,0|Ben,0,1", {"roles": {"C": "question"}}, "Ana:10 Ben:01"),
    "long by roles": (
        "Kuka,Mikä,Tulos|Al,1,1|Al,2,0|Bo,1,1|Bo,2,1",
        {"roles": {0: "name", 1: "item", 2: "score"}},
        "Al:10 Bo:11",
    ),
}


@pytest.mark.parametrize(("text", "options", "wanted"), CORRECTIONS.values(), ids=CORRECTIONS)
def test_corrections(text, options, wanted):
    assert shown(read(text, **options)) == wanted


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"roles": {"Q9": "ignore"}}, "no column “Q9”"),
        ({"roles": {"Q1": "boss"}}, "not a role"),
        ({"header_row": 40}, "Row 40 is empty"),
        ({"pass_mark": 50}, "share of full marks"),
        ({"encoding": "klingon"}, "cannot be read as klingon"),
        ({"key": {"Q7": "A"}}, "key names “Q7”"),
        ({"key_file": source("a,b|c,d")}, "No question in this key"),
    ],
)
def test_corrections_that_do_not_fit(options, message):
    with pytest.raises(InputError, match=message):
        read(LETTERS, **options)


def test_encoding_is_reported_when_guessed_and_can_be_named():
    file = Source("quiz.csv", "Name,Q1\nMałgorzata,1\nOla,0".encode("cp1250"))
    assert any("Windows-1252" in note for note in read_answers(file).notes)
    assert read_answers(file, ReadOptions(encoding="cp1250")).responses.students[0] == "Małgorzata"


def test_answers_without_a_key_ask_for_one():
    with pytest.raises(KeyNeeded, match=r"^quiz\.csv") as refusal:
        read(LETTERS)
    assert refusal.value.answers == {"Q1": ("c", "A"), "Q2": ("b",)}
    with pytest.raises(KeyNeeded) as refusal:
        read(LETTERS, key={"Q1": "A"})
    assert refusal.value.items == ("Q2",)


@pytest.mark.parametrize(
    "text",
    [
        "Name,Q1,Q2|Ana,TRUE,FALSE|Ben,FALSE,FALSE",
        "Name,Q1,Q2|Ana,1,3|Ben,4,2|Cy,2,2",
        "Timestamp,Name,2+2,3-3|3/11/2025 9:13,Ana,4,0|3/11/2025 9:14,Ben,4,6",
        "Name,Name [Score],Add,Add [Score]|Ana,-- / 0,four,-- / 0",
    ],
)
def test_answers_that_resemble_marks_ask_for_a_key(text):
    with pytest.raises(KeyNeeded):
        read(text)


def test_the_account_of_a_reading():
    reading = read("Quiz|Name,ID,Q1,Q2,Total|Max marks,,1,2,3|Ana,007,,1,1|Ben,008,abs,,|Average,,0,1,1")
    assert reading.responses.ids == ("007", "008")
    assert reading.header_row == 2
    assert [column.role for column in reading.columns] == ["name", "id", "question", "question", Role.IGNORE]
    assert reading.notes == (
        "1 sat it, 1 absent, 2 questions, 1 skipped.",
        "The headings are in row 2. No row above them is a student.",
        "Ignored columns: “Total”.",
        "Full marks for each question are in row 3.",
        "Left out, as not students: row 6 (“Average”).",
        "1 answer had part marks. Right means full marks.",
        "Counted as missing, not as wrong: 1 blank.",
    )


def test_categories_are_folded_and_sorted():
    reading = read("id,a,b,c,d,e|1,Yes ,10,1,true,red|2,no,9,1,True,Blue|3,YES,,1,TRUE,blue", categorical=True)
    assert shown(reading) == "1:11111 2:00110 3:1-110"
    assert reading.responses.categories == (("no", "yes"), ("9", "10"), ("0", "1"), ("false", "true"), ("blue", "red"))


def test_scores_stay_right_or_wrong_when_categories_are_asked_for():
    assert shown(read(PART_MARKS, categorical=True)) == shown(read(PART_MARKS))


def test_too_many_categories():
    with pytest.raises(InputError, match="“Q2” has 21 different answers"):
        read("id,Q1,Q2|" + "|".join(f"{n},a,{n * 5 % 21}" for n in range(21)), categorical=True)


def test_classes_combine_in_any_column_order():
    both = combine({"6A": read("Name,Q1,Q2|Ana,1,0"), "6B": read("Name,Question 2,1|Ben,1,0|Cy,,1")})
    assert shown(both) == "Ana:10 Ben:01 Cy:1-"
    assert both.cohorts == ("6A", "6B", "6B")
    assert combine({"6A": read(PART_MARKS)}).cohorts == ()
    with pytest.raises(InputError, match="In only one of them: “Q2”, “Q3”"):
        combine({"6A": read("Name,Q1,Q2|Ana,1,0"), "6B": read("Name,Q1,Q3|Ben,1,0")})


def test_combining_merges_categories():
    texts = {"6A": "Name,Q1|Ana,red|Al,red", "6B": "Name,Q1|Ben,blue|Cy,green"}
    both = combine({label: read(text, categorical=True) for label, text in texts.items()})
    assert both.responses.categories == (("blue", "green", "red"),)
    assert shown(both) == "Ana:2 Al:2 Ben:0 Cy:1"
