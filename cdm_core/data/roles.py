"""What the columns other than the questions are for: by heading where it is known, otherwise by content."""

import re
from collections.abc import Iterable

import numpy as np

from cdm_core.data import words
from cdm_core.data.grid import Column
from cdm_core.data.options import IDENTITY_ROLES, NAME_ROLES, Role
from cdm_core.data.platforms import Platform
from cdm_core.data.table import Table
from cdm_core.data.text import fold, number, word

IDENTITY_HEADINGS = {heading for heading, role in words.HEADING_ROLES.items() if role in IDENTITY_ROLES}
EMAIL = re.compile(r"[^@\s]+@[^@\s.]+\.[^@\s]+")

_TIME = re.compile(r"(?=.*\d{4}|\d+[/.-]\d+[/.-]\d).*\d:\d\d")
_CODE = re.compile(r"\d{3,}|[^\W\d][\w.-]*\d[\w.-]*|\d+[^\W\d][\w-]*")
_SYMBOLS = words.TICKS | words.CROSSES | words.YES | words.NO
_SAMPLE = slice(2000)


def is_mark(text: str) -> bool:
    return 0 <= number(text) <= 1 or fold(text) in _SYMBOLS


def evident_role(column: Column) -> Role | None:
    """The role that a column's heading or the form of its cells gives away."""
    sample = column.take(_SAMPLE)
    if sample.share(EMAIL.fullmatch) > 0.5:
        return Role.EMAIL
    if sample.share(lambda text: _TIME.match(text[:60])) > 0.5:
        return Role.TIME
    role = words.HEADING_ROLES.get(word(column.heading))
    if role in IDENTITY_ROLES and sample.answered.sum() > 2 and sample.share(is_mark) == 1:
        return Role.IGNORE if _distinct_share(sample) == 1 else None
    if word(column.heading) in words.ALSO_TOPICS and sample.share(lambda text: text in ("0", "1")) > 0.6:
        return None
    return role


def is_identifier(column: Column) -> bool:
    """Whether the cells tell the rows apart as names, codes or row numbers do, and marks do not."""
    sample = column.take(_SAMPLE)
    return _is_names(sample) or _is_codes(sample) or _is_counter(sample)


def _identity_roles(table: Table, roles: dict[int, Role], unknown: Iterable[int], surname_first: bool) -> None:
    """Fill in `roles` for names and IDs among the `unknown` columns, where headings supplied none."""
    samples = {position: table.columns[position].take(_SAMPLE) for position in unknown}
    if not _filled(table, roles, NAME_ROLES):
        names = [position for position, sample in samples.items() if _is_names(sample)]
        if names and names[0] + 1 in names:
            pair = (Role.LAST_NAME, Role.FIRST_NAME) if surname_first else (Role.NAME, Role.NAME)
            roles.update(zip(names, pair, strict=False))
        elif names:
            roles[names[0]] = Role.NAME
    if not _filled(table, roles, (Role.ID,)):
        codes = [position for position, sample in samples.items() if _is_codes(sample)]
        roles.update(dict.fromkeys([position for position in codes if position not in roles][:1], Role.ID))
    if not _filled(table, roles, IDENTITY_ROLES):
        numbered = [*table.headed(words.ROW_NUMBER), *samples]
        unique = [at for at in numbered if _distinct_share(table.columns[at].take(_SAMPLE)) == 1]
        worded = [at for at, sample in samples.items() if sample.share(_is_name) > 0.6]
        roles.update(dict.fromkeys(unique[:1], Role.ID) or dict.fromkeys(worded[:1], Role.NAME))


def _keep_one_name(table: Table, roles: dict[int, Role]) -> None:
    """Of several columns headed as the whole name, keep the fullest. One that holds codes is an ID."""
    names = [position for position, role in roles.items() if role == Role.NAME]
    has_parts = {Role.FIRST_NAME, Role.LAST_NAME} <= set(roles.values())
    if len(names) + has_parts < 2:
        return
    for position in names:
        roles[position] = Role.ID if table.columns[position].share(_has_digit) > 0.9 else Role.IGNORE
    spelt_out = [position for position in names if roles[position] == Role.IGNORE]
    if spelt_out and not has_parts:
        roles[max(spelt_out, key=lambda position: table.columns[position].answered.sum())] = Role.NAME


def _filled(table: Table, roles: dict[int, Role], wanted: tuple[Role, ...]) -> bool:
    return any(table.columns[at].values not in ([], [""]) for at, role in roles.items() if role in wanted)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _distinct_share(column: Column) -> float:
    return len(set(column.texts[column.answered])) / max(int(column.answered.sum()), 1)


def _is_name(text: str) -> bool:
    is_letter = len(text) == 1 and text.isascii()
    return any(map(str.isalpha, text)) and not (_has_digit(text) or is_letter or is_mark(text))


def _is_names(column: Column) -> bool:
    return column.share(_is_name) > 0.6 and _distinct_share(column) > 0.5


def _is_codes(column: Column) -> bool:
    def is_code(text: str) -> bool:
        return bool(_CODE.fullmatch(text[:60])) or (" " in text and text[0].isalpha() and text[-1].isdigit())

    return column.share(is_code) > 0.8 and _distinct_share(column) > 0.7


def _is_counter(column: Column) -> bool:
    values = column.numbers[~np.isnan(column.numbers)]
    rises = len(values) > 1 and values.max() > 1 and bool((np.diff(values) > 0).all())
    differ = len(set(values)) == len(values) > 1
    return rises or (differ and (len(values) > 4 or (values.min() > 1 and values.max() > 9)))


def complete_roles(table: Table, settled: dict[int, Role], platform: Platform | None) -> dict[int, Role]:
    """A role for every column, given those of the questions and those that the user chose."""
    roles = evident_roles(table, settled) | settled
    first_question = min(at for at, role in roles.items() if role in (Role.QUESTION, Role.ITEM, Role.SCORE))
    leading = [position for position in table.columns if position < first_question and position not in roles]
    _identity_roles(table, roles, leading, surname_first=bool(platform and platform.surname_first))
    return {position: (roles | settled).get(position, Role.IGNORE) for position in table.columns}


def evident_roles(table: Table, settled: dict[int, Role]) -> dict[int, Role]:
    found = {at: evident_role(column) for at, column in table.columns.items() if at not in settled}
    roles = {position: role for position, role in found.items() if role}
    _keep_one_name(table, roles)
    return roles
