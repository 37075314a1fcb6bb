"""The words that are recognised in headings, row labels and cells.

Structure decides wherever it can, so a language that is missing here costs a correction at most.
"""

import re

from cdm_core.data.options import Role
from cdm_core.data.text import word


def _words(phrases: str) -> frozenset[str]:
    return frozenset(word(phrase) for phrase in phrases.split(","))


# Headings. A school's own ID is preferred to a platform's, and either to a user name.
IDS_BY_PREFERENCE = (
    _words("sis id, sis user id, external id, custom id, id number, student number, student no, 학번, 学号"),
    _words(
        "id, sid, student id, pupil id, user id, case id, person id, respondent id, zipgrade id, upn,"
        "candidate number, roll no, roll number, matrikelnummer, matrícula, número de identificação"
    ),
    _words("username, login, benutzername, nombre de usuario, nom d'utilisateur"),
)
ROW_NUMBER = _words("no, nr, num, number, #, n°, row, index")
TOTALS = _words(
    "total, totals, sum, summe, gesamt, totaal, totale, total score, total points, total marks,총점, 合計, 总分"
)
REMARKS = _words("comment, comments, note, notes, feedback, remarks, description")
_NOT_QUESTIONS = _words(
    "score, points, marks, mark, grade, result, %, percent, percentage, percent score, percent correct,"
    "% correct, number correct, num correct, num questions, earned points, possible points, max points,"
    "average, mean, rank, class, group, section, set, form, period, year, school, teacher, date, status,"
    "gender, sex, key version, version, quiz name, quiz class, puntuación, pontuação, punkte, punktzahl,"
    "점수, nota, klasse, classe, clase, turma, grupo"
)
# These head a question, not a statistic, when the cells under them are all 0 or 1.
ALSO_TOPICS = _words("mean, average, percent, percentage, sum, set, form, period, date, number, index, rank")
# These are not questions where the questions are numbered.
ABOUT_A_STUDENT = _words(
    "age, female, male, girl, boy, present, absent, attendance, pass, passed, pass/fail, eal, ell, esl, sen, send,"
    "iep, fsm, pp, pupil premium"
)
HEADING_ROLES = {
    heading: role
    for role, headings in {
        Role.IGNORE: _NOT_QUESTIONS | TOTALS | REMARKS | ROW_NUMBER,
        Role.NAME: _words(
            "name, names, full name, your name, what is your name, student, students, student name, pupil,"
            "pupil name, learner, player, nickname, respondent, participant, person, examinee, candidate,"
            "nom, nome, nombre, naam, nombre completo, nome completo, élève, alumno, estudiante, aluno,"
            "schüler, leerling, 이름, 氏名, 名前, 姓名"
        ),
        Role.FIRST_NAME: _words("first name, given name, forename, first, vorname, prénom, voornaam"),
        Role.LAST_NAME: _words(
            "last name, surname, family name, last, nachname, sobrenome, apellido, apellidos, apellido(s),"
            "cognome, achternaam, nom de famille"
        ),
        Role.ID: frozenset().union(*IDS_BY_PREFERENCE),
        Role.EMAIL: _words("email, email address"),
        Role.ATTEMPT: _words("attempt, attempt number, versuch, intento, tentativa, tentative"),
        Role.TIME: _words("timestamp"),
    }.items()
    for heading in headings
}

QUESTION = _words(
    "question, questions, question text, item, items, task, problem, frage, aufgabe, pregunta, questão,"
    "pergunta, domanda, vraag, 문항, 問題, 题目"
)
QUESTION_NUMBER = _words("question number, question no, question id, item id, item number, q")
_QUIZ = ("quiz", "test", "exam", "assessment", "assignment")
QUIZ = frozenset(noun + suffix for noun in _QUIZ for suffix in ("", "name", "title", "id", "number"))
VERSION = _words("version, key version, quiz version, test version, exam version, test form, variant, booklet")
SKILL = _words(
    "skill, skills, attribute, attributes, tag, tags, topic, topics, standard, standards, objective,"
    "objectives, kompetenz, kompetenzen, compétence, compétences, habilidad, habilidades"
)
SKILLS_SHEET = SKILL | _words("q, q-matrix, skill map")
KEY = _words("key, answer key, correct answer, correct answers, solution, lösung, clave, gabarito, corrigé")
ANSWER = _words("answer, response, student answer, antwort, respuesta, resposta, réponse")
MAXIMUM = _words(
    "max, maximum, max mark, max marks, maximum marks, max points, max score, out of, full marks,"
    "possible points, points possible, marks available, available marks, máximo, max punkte"
)
# In a long table, the first of these that is present holds the marks: a game's points reward speed.
SCORES_BY_PREFERENCE = (
    _words("correct, is correct, right"),
    _words("score, auto score, manual score, sum of score, points, mark, marks, result, punkte, puntos, pontos, nota"),
)

# Row labels.
KEY_ROW = KEY | _words("answers, answer, correct")
MAXIMUM_ROW = MAXIMUM | _words("marks, points")
GROUP_ROW = _words("class, group")
OTHER_ROW = (
    TOTALS
    | SKILL
    | _words(
        "average, averages, avg, mean, median, min, minimum, sd, count, class average, class mean,"
        "class total, overall average, average score, %, % correct, percent, percent correct,"
        "number correct, total correct, facility, difficulty, durchschnitt, mittelwert, moyenne,"
        "promedio, média geral, gemiddelde, 평균, 平均"
    )
)
_SECTION = "class|group|section|set|form|period|block|year|grade|table|room|klasse|gruppe|classe|clase|turma|grupo"
SUBHEADING = re.compile(
    rf"(?:{_SECTION})(?:[ :#.-]*\d[\w/. -]{{0,8}}|[ :-]+[a-z]):?"  # Period 2, Group B
    rf"|\d\w{{0,2}} (?:{_SECTION}):?|\d\d?[ /]?[a-z]|boys|girls",  # 2nd period, 7B
    re.IGNORECASE,
)
QUIZ_TITLE = re.compile(rf"(?:{'|'.join(_QUIZ)}|version)(?:[ #]*\d\d?| [a-z])(?:\W.*)?", re.IGNORECASE)
_STATISTIC = "total|totals|subtotal|average|avg|mean|median"
_WHOSE = rf"(?:{SUBHEADING.pattern}|{_SECTION}|grand|overall|sub)"
GROUP_STATISTIC = re.compile(
    rf"{_WHOSE}\W+(?:{_STATISTIC}):?|(?:{_STATISTIC})\W+(?:for |of )?{_WHOSE}\W?|subtotal:?", re.IGNORECASE
)
KEY_OF_A_VERSION = re.compile(r"(?:answer )?key\W+(?:version )?\w\W?|version \w\W+(?:answer )?key", re.IGNORECASE)

# Cells, with case folded.
BLANK = frozenset({"", "-", "--", "–", "—", ".", "na", "n/a", "nan", "<na>"})
DITTO = frozenset({'"', "''", "”", "〃", "ditto"})
UNANSWERED = frozenset({"blank", "<unanswered>", "unanswered", "no answer", "skipped", "omitted"})
ABSENT = frozenset({"abs", "abs.", "absent", "absente", "ausente", "abwesend", "excused", "missing"})
UNMARKED = frozenset({"requires grading", "needs grading", "not yet graded"})
NO_ANSWER = BLANK | UNANSWERED | ABSENT | UNMARKED
TICKS = frozenset({*"✓✔☑✅√", "right", "correct"})
CROSSES = frozenset({*"✗✘✕✖×❌☒x", "wrong", "incorrect"})
YES = frozenset({"yes", "y", "true"})
NO = frozenset({"no", "n", "false"})

_QUESTION_PREFIX = "|".join(sorted({*QUESTION, "questão", "q", "qn", "qu", "no", "nr", "#"}))
QUESTION_LABEL = re.compile(
    rf"(?:(?:{_QUESTION_PREFIX})[ ._#-]*)?0*(?P<number>\d+(?:\.\d+)*) ?\(?(?P<part>[a-z]?)[.):]?", re.IGNORECASE
)
