"""Small sheets written on one line, with | between the rows."""

from cdm_core.data import ReadOptions, Source, read_answers


def source(text):
    return Source.from_text("quiz.csv", text.replace("|", "\n"))


def read(text, **options):
    return read_answers(source(text), ReadOptions(**options))


def shown(reading):
    """Like “Ana:10- Ben:011”, where a dash is a missing answer."""
    responses = reading.responses
    marks = ("".join("-" if answer < 0 else str(answer) for answer in row) for row in responses.answers)
    return " ".join(f"{student}:{row}" for student, row in zip(responses.students, marks, strict=True))
