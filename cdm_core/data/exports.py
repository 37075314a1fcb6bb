"""Exports with one row for each student, whose headings mark out the score columns."""

import re

import numpy as np

from cdm_core.data.layout import Layout, Question, told_apart
from cdm_core.data.options import IDENTITY_ROLES, Role
from cdm_core.data.platforms import SCORE_COLUMNS, Platform
from cdm_core.data.roles import complete_roles, evident_role
from cdm_core.data.scoring import score_and_maximum
from cdm_core.data.table import Table
from cdm_core.data.text import fold, number
from cdm_core.data.wide import plain_layout


def platform_layout(table: Table, chosen_roles: dict[int, Role]) -> Layout | None:
    """The layout of an export whose headings mark out the score columns."""
    for platform in SCORE_COLUMNS:
        if scores := _score_columns(table, platform):
            return _scored_layout(table, platform, scores, chosen_roles)
    return None


def _score_columns(table: Table, platform: Platform) -> dict[int, dict[str, str]]:
    """For each score column, what its heading and its answer's heading say."""
    if platform.total_heading and not any(
        re.fullmatch(platform.total_heading, table.heading(position)) for position in table.columns
    ):
        return {}
    found = {}
    for position, column in table.columns.items():
        beside = position + (platform.answer_offset or 0)
        score = re.fullmatch(platform.score_heading, column.heading, re.IGNORECASE)
        answer = re.fullmatch(platform.answer_heading, table.heading(beside), re.IGNORECASE)
        if score and answer:
            names = {fold(match["item"]) for match in (score, answer) if "item" in match.groupdict()}
            if len(names) == 1:
                found[position] = score.groupdict() | answer.groupdict()
    return found


def _scored_layout(
    table: Table, platform: Platform, scores: dict[int, dict[str, str]], chosen_roles: dict[int, Role]
) -> Layout:
    def beside(position: int, offset: int | None) -> list[int]:
        return [position + offset] if offset and position + offset in table.columns else []

    roles = {min(table.columns): Role.IGNORE} if platform.counts_responses else {}
    questions = {}
    for position, facts in scores.items():
        answers, keys = beside(position, platform.answer_offset), beside(position, platform.key_offset)
        feedback = [
            at for at in beside(position, platform.feedback_offset) if fold(facts["item"]) in fold(table.heading(at))
        ]
        roles |= dict.fromkeys([position, *feedback], Role.IGNORE)
        question = Question(
            platform.item_prefix + facts["item"],
            table.columns[position],
            chosen=table.columns[answers[0]] if answers else None,
            maximum=number(facts.get("maximum", "")),
            key=table.columns[keys[0]].only_value() if keys else "",
        )
        overruled = any(chosen_roles.get(at, Role.ANSWER) != Role.ANSWER for at in answers)
        if chosen_roles.get(position, Role.QUESTION) == Role.QUESTION and not overruled and _counts(question):
            questions[position] = question
            roles |= dict.fromkeys(answers, Role.ANSWER) | dict.fromkeys(keys, Role.KEY)
            roles[position] = Role.QUESTION
    if not questions:  # an unmarked quiz is answers in want of a key
        return plain_layout(table, roles | chosen_roles, categorical=False)
    for position, role in chosen_roles.items():
        if role == Role.QUESTION:
            questions.setdefault(position, Question(table.label(position), table.columns[position]))
    roles = complete_roles(table, roles | chosen_roles, platform)
    ordered = told_apart(question for _, question in sorted(questions.items()))
    return Layout(table, roles, ordered, platform, is_scored=True)


def _counts(question: Question) -> bool:
    """False for a name field, an item worth no points, and a survey item that nobody marked."""
    if question.chosen and evident_role(question.chosen) in IDENTITY_ROLES:
        return False
    parts = np.array([score_and_maximum(value) for value in question.cells.values]).reshape(-1, 2)
    maxima = np.append(parts[:, 1], question.maximum)
    maxima = maxima[~np.isnan(maxima)]
    if len(maxima) and not maxima.any():
        return False
    if any(text and not text.startswith("-") for text in question.cells.values):
        return True
    return bool(len(maxima)) and not (question.chosen and question.chosen.answered.any())
