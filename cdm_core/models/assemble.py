"""Builds the model that a specification describes, for a given set of items."""

import numpy as np

from cdm_core.arrays import Ints, distinct_rows
from cdm_core.choices import MODELS
from cdm_core.data.qmatrix import QMatrix
from cdm_core.errors import InputError
from cdm_core.models.class_items import AnchoredItems, ClassItems
from cdm_core.models.items import Categories, ItemModel
from cdm_core.models.membership import MixedMembership
from cdm_core.models.model import Model
from cdm_core.models.monotone import StageItems
from cdm_core.models.profiles import ProfileSpace, allowed_profiles
from cdm_core.models.skill_items import SKILL_ITEMS
from cdm_core.models.spec import ModelSpec
from cdm_core.models.structures import FreeShares, SkillShares, Structure
from cdm_core.models.trellis import with_trellis_if_cheaper


def assemble(spec: ModelSpec, items: tuple[str, ...], categories: Categories, qmatrix: QMatrix | None) -> Model:
    """`qmatrix` must list the same items in the same order."""
    if not spec.has_exchangeable_classes:
        _require_two_answers(spec, items, categories)
    if not spec.is_diagnostic:
        return _class_model(spec, items, categories)
    if qmatrix is None:
        raise InputError(f"{MODELS[spec.model].label} needs a Q-matrix: which skills each question needs.")
    item_model = SKILL_ITEMS[spec.model]
    profiles = allowed_profiles(qmatrix.skills, spec.hierarchy)
    steps = item_model.steps(profiles, qmatrix)
    examples, class_of = distinct_rows(steps)
    structure = _skill_structure(spec, ProfileSpace(profiles, class_of))
    model = Model(spec, item_model(qmatrix, steps[examples], spec.prior), structure, items, qmatrix.skills)
    return with_trellis_if_cheaper(model, qmatrix.needs) if isinstance(structure, SkillShares) else model


def _skill_structure(spec: ModelSpec, space: ProfileSpace) -> Structure:
    if spec.structure in ("independent", "higher-order"):
        return SkillShares(space, spec.prior, has_ability=spec.structure == "higher-order")
    centre = SkillShares(space, spec.prior, has_ability=True) if spec.prior.learn_level else None
    return FreeShares(space, spec.prior, centre)


def _class_model(spec: ModelSpec, items: tuple[str, ...], categories: Categories) -> Model:
    classes = spec.class_names
    item_model: ItemModel
    if spec.model == "ordered-lca":
        item_model = StageItems(items, classes, categories, spec.prior)
    elif spec.groups:
        item_model = AnchoredItems(classes, categories, spec.prior, _own_classes(spec, items))
    else:
        item_model = ClassItems(classes, categories, spec.prior)
    kind = MixedMembership if spec.model == "mixed-membership" else Model
    return kind(spec, item_model, FreeShares(ProfileSpace.of_classes(len(classes)), spec.prior), items, classes)


def _own_classes(spec: ModelSpec, items: tuple[str, ...]) -> Ints:
    group_of: dict[str, str] = {}
    for item, label in spec.groups:
        if item not in items:
            raise InputError(f"The item groups name “{item}”, which is not in the answers.")
        if group_of.setdefault(item, label) != label:
            raise InputError(f"The item “{item}” is in two groups. Keep one.")
    for item in items:
        if item not in group_of:
            raise InputError(f"The item “{item}” is in no group. Give it a class.")
    labels = spec.group_labels
    return np.array([labels.index(group_of[item]) for item in items])


def _require_two_answers(spec: ModelSpec, items: tuple[str, ...], categories: Categories) -> None:
    for item, answers in zip(items, categories, strict=True):
        if len(answers) != 2:
            raise InputError(
                f"The item “{item}” has {len(answers)} different answers ({', '.join(answers)}), but this model "
                "takes two. Correct them, or fit latent classes without item groups."
            )
