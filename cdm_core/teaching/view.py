"""One class as its teacher sees it: verdicts, the overview and groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cdm_core.analysis.results import Results
from cdm_core.analysis.robustness import fragile_verdicts
from cdm_core.analysis.verdicts import GROUPS, HAS_IT, NOT_ASSESSED, NOT_YET, UNCLEAR, USUAL, VERDICTS, Thresholds
from cdm_core.arrays import Bools, Floats, Ints
from cdm_core.data import QMatrix
from cdm_core.data.reading import headline
from cdm_core.data.responses import with_ids_of_namesakes
from cdm_core.data.text import listed
from cdm_core.errors import InputError

_LONGEST_SHORT_NAME = 12


@dataclass(frozen=True, eq=False)
class ClassView:
    """Arrays have one row for each student in view, and one column for each skill or question."""

    results: Results
    thresholds: Thresholds = USUAL
    cohort: str | None = None  # one of several combined classes
    hide_names: bool = False
    alternatives: dict[str, Floats] | None = None  # everyone's probabilities under other priors

    def __post_init__(self) -> None:
        if not self.results.trusted_fit.spec.is_diagnostic:
            raise InputError("This analysis finds hidden classes, not skills. Fit the answers with a Q-matrix.")
        known = cohorts(self.results)
        if self.cohort is not None and self.cohort not in known:
            cure = f"The classes are {listed(known)}." if known else "This analysis is of one file."
            raise InputError(f"There is no class “{self.cohort}”. {cure}")

    @property
    def qmatrix(self) -> QMatrix:
        assert self.results.fit.qmatrix
        return self.results.fit.qmatrix

    @property
    def title(self) -> str:
        return self.cohort or self.results.dataset.name

    @cached_property
    def rows(self) -> Ints:
        """Positions in the data. With names hidden they are shuffled, because a register's order gives names away."""
        dataset = self.results.dataset
        rows = np.arange(len(dataset.responses.students))
        if self.cohort is not None and dataset.reading:
            rows = rows[np.array(dataset.reading.cohorts) == self.cohort]
        return np.random.default_rng(0).permutation(rows) if self.hide_names else rows

    @cached_property
    def roster(self) -> pd.DataFrame:
        if self.hide_names:
            return pd.DataFrame({"student": [f"Student {n + 1}" for n in range(len(self.rows))], "id": ""})
        return self.results.fit.responses.roster().iloc[self.rows].reset_index(drop=True)

    @cached_property
    def names(self) -> np.ndarray:
        """All different: namesakes get their ID, or else their place in the data."""
        names = with_ids_of_namesakes(self.roster.student, self.roster.id)
        places = pd.Series(self.rows + 1).astype(str)
        return names.mask(names.duplicated(keep=False), names + " (no. " + places + ")").to_numpy(object)

    @cached_property
    def answers(self) -> Ints:
        return self.results.fit.responses.answers[self.rows]

    @cached_property
    def probabilities(self) -> Floats:
        return self.results.scores.traits[self.rows]

    @cached_property
    def verdicts(self) -> Ints:
        return self.thresholds.verdicts(self.probabilities)

    @cached_property
    def fragile(self) -> Bools:
        """The verdicts that do not survive another prior, as far as `alternatives` show."""
        if not self.alternatives:
            return np.zeros(self.verdicts.shape, dtype=bool)
        return fragile_verdicts(self.results.scores.traits, self.alternatives, self.thresholds)[self.rows]

    @property
    def notes(self) -> tuple[str, ...]:
        """How the file was read. Only the first line is sure to name nobody."""
        reading, fit = self.results.dataset.reading, self.results.fit
        if reading and reading.notes:
            return reading.notes[: 1 if self.hide_names else None]
        return (f"{headline(int(fit.present.sum()), *fit.responses.answers.shape)}.",)

    @cached_property
    def overview(self) -> pd.DataFrame:
        """How many students have each verdict on each skill, weakest skill first. The index is the skill's position."""
        counts = np.array([np.bincount(column, minlength=len(VERDICTS)) for column in self.verdicts.T])
        assessed = len(self.rows) - counts[:, NOT_ASSESSED]
        need = (counts[:, NOT_YET] + counts[:, UNCLEAR] / 2) / np.maximum(assessed, 1)
        table = pd.DataFrame(counts, columns=list(VERDICTS))
        table.insert(0, "skill", self.qmatrix.skills)
        return table.iloc[np.lexsort([np.nansum(self.probabilities, axis=0), -need, assessed == 0])]

    @property
    def lead(self) -> str:
        """The first thing to do."""
        needed = self.overview[self.overview[VERDICTS[NOT_YET]] + self.overview[VERDICTS[UNCLEAR]] > 0]
        if needed.empty:
            return "Everyone who was assessed has every skill."
        skill, not_yet, unclear, has_it, _ = needed.iloc[0]
        return (
            f"Start with “{skill}”. Of {not_yet + unclear + has_it:,} assessed: {not_yet:,} not yet, "
            f"{unclear:,} unclear, {has_it:,} ready to move on."
        )

    def members(self, skill: int, verdict: int) -> list[str]:
        """The names in one group. A close call has an asterisk."""
        inside = self.verdicts[:, skill] == verdict
        return np.where(self.fragile[inside, skill], self.names[inside] + " *", self.names[inside]).tolist()

    @property
    def ready_in_everything(self) -> list[str]:
        return self.names[(self.verdicts == HAS_IT).all(axis=1)].tolist()

    def groups(self) -> pd.DataFrame:
        """`skill`, `group`, `student`, `id` and `close call`, weakest skill first."""
        skill = self.overview.index.to_numpy().repeat(len(self.rows))
        student = np.argsort(self.verdicts[:, self.overview.index], axis=0, kind="stable").T.ravel()
        return pd.DataFrame(
            {
                "skill": np.array(self.qmatrix.skills, dtype=object)[skill],
                "group": np.array(GROUPS, dtype=object)[self.verdicts[student, skill]],
                "student": self.names[student],
                "id": self.roster.id.to_numpy()[student],
                "close call": self.fragile[student, skill],
            }
        )

    def verdict_table(self) -> pd.DataFrame:
        """`student`, `id`, then the verdict on each skill. A close call has an asterisk."""
        words = np.array([VERDICTS, [f"{verdict} *" for verdict in VERDICTS]], dtype=object)
        return self._beside_roster(words[self.fragile.astype(int), self.verdicts], self.qmatrix.skills)

    def probability_table(self) -> pd.DataFrame:
        return self._beside_roster(self.probabilities, self.qmatrix.skills)

    def answer_table(self) -> pd.DataFrame:
        return self._beside_roster(np.where(self.answers < 0, np.nan, self.answers), self.qmatrix.items)

    def _beside_roster(self, values: np.ndarray, columns: tuple[str, ...]) -> pd.DataFrame:
        return pd.concat([self.roster, pd.DataFrame(values, columns=list(columns))], axis=1)


def cohorts(results: Results) -> list[str]:
    """The labels of the classes whose files were combined."""
    reading = results.dataset.reading
    return list(dict.fromkeys(reading.cohorts)) if reading else []


def name_list(names: list[str], most: int) -> str:
    """Semicolons keep names like “Smith, Jo” whole."""
    separator = "; " if any("," in name for name in names[:most]) else ", "
    return (separator.join(names[:most]) or "Nobody") + f" and {len(names) - most:,} more" * (len(names) > most)


def question_labels(qmatrix: QMatrix) -> tuple[str, ...]:
    """Short ways to refer to the questions: their names if those are short, or else their numbers."""
    if max(map(len, qmatrix.items)) <= _LONGEST_SHORT_NAME:
        return qmatrix.items
    return qmatrix.aliases or tuple(f"Q{n + 1}" for n in range(len(qmatrix.items)))
