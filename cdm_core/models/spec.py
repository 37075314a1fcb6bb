"""Which model to fit, described without reference to any data."""

from typing import Self

from pydantic import model_validator

from cdm_core import limits
from cdm_core.choices import CLASS_MODELS, DIAGNOSTIC_MODELS, MODELS, STRUCTURES, WITHOUT_LADDERS
from cdm_core.errors import InputError
from cdm_core.models.priors import Prior, Setting, preset_name

Pairs = tuple[tuple[str, str], ...]


class ModelSpec(Setting):
    model: str = "dina"
    structure: str = "free"
    prior: Prior = Prior()
    hierarchy: Pairs = ()  # prerequisite, skill
    classes: int | None = None
    groups: Pairs = ()  # item, the class in which it is likeliest
    names: tuple[str, ...] = ()  # the user's own names for the classes

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name, choices in ((self.model, MODELS), (self.structure, STRUCTURES)):
            if name not in choices:
                raise InputError(f"“{name}” is not one of: {', '.join(choices)}.")
        if (self.structure == "hierarchy") != bool(self.hierarchy):
            raise InputError("The hierarchy structure and a list of prerequisites go together. Give both.")
        if self.prior.effects and self.model not in ("additive", "lcdm"):
            raise InputError("Priors on effects are for the additive model and the LCDM.")
        if not self.is_diagnostic:
            self._check_classes()
        elif self.classes or self.groups or self.names:
            raise InputError(f"Classes and item groups are for the models {', '.join(CLASS_MODELS)}.")
        elif isinstance(self.prior.concentration, tuple):
            raise InputError("A diagnostic model takes one concentration for all profiles.")
        return self

    def _check_classes(self) -> None:
        n_classes = self.n_classes
        limits.refuse_above(limits.MAX_CLASSES, n_classes, "classes", "Ask for fewer.")
        if self.names and not len(self.names) == len(set(self.names) - {""}) == n_classes:
            raise InputError(f"Give {n_classes} different names, one for each class.")
        if self.structure != "free":
            raise InputError("A latent class model has no skills, so it takes no skill structure.")
        if self.model == "mixed-membership" and not self.groups:
            raise InputError("Mixed membership needs each item's class. Give the item groups.")
        if self.model == "ordered-lca" and self.groups:
            raise InputError("Ordered stages take no item groups.")
        if self.groups and self.classes not in (None, n_classes):
            raise InputError(f"The item groups name {n_classes} classes, not {self.classes}.")
        if n_classes < (1 if self.has_exchangeable_classes else 2):
            raise InputError("Give the number of classes: two or more.")
        if isinstance(self.prior.concentration, tuple):
            if self.has_exchangeable_classes:
                raise InputError("Without item groups, classes have no fixed order. Give one concentration.")
            if len(self.prior.concentration) != n_classes:
                raise InputError(f"Give one concentration, or one for each of the {n_classes} classes.")

    @property
    def is_diagnostic(self) -> bool:
        return self.model in DIAGNOSTIC_MODELS

    @property
    def has_ladders(self) -> bool:
        """Whether its items climb from a guess to one minus a slip."""
        return self.model not in WITHOUT_LADDERS

    @property
    def has_exchangeable_classes(self) -> bool:
        return self.model == "lca" and not self.groups

    @property
    def group_labels(self) -> list[str]:
        labels = list(dict.fromkeys(label for _, label in self.groups))
        return sorted(labels, key=int) if all(label.isdecimal() for label in labels) else labels

    @property
    def n_classes(self) -> int:
        return len(self.group_labels) or self.classes or 0

    @property
    def class_names(self) -> tuple[str, ...]:
        labels = self.group_labels or [str(number + 1) for number in range(self.n_classes)]
        word = "Stage" if self.model == "ordered-lca" else "Class"
        return self.names or tuple(f"{word} {label}" if label.isdecimal() else label for label in labels)

    def describe_model(self) -> str:
        label = MODELS[self.model].label
        if self.is_diagnostic:
            return f"{label}, {STRUCTURES[self.structure].label.lower()}"
        return f"{label} ({self.n_classes}{', anchored by item groups' * bool(self.groups)})"

    def describe_prior(self) -> str:
        prior, name = self.prior, preset_name(self.prior)
        if name != "custom":
            return f"{name} prior" if self.has_ladders else "flat priors"
        if self.groups:
            items = f"own class {prior.own_class}, elsewhere {prior.other_classes}"
        elif not self.has_ladders:
            items = f"answers Dirichlet({prior.answer_concentration:g})"
        elif prior.effects:
            items = "normal effects"
        else:
            own = f", {len(prior.items)} of the items with their own" * bool(prior.items)
            items = f"guess {prior.guess}, slip {prior.slip}{own}"
        shares = f", concentration {prior.concentration}" * (self.structure in ("free", "hierarchy"))
        return f"custom prior ({items}{shares})"
