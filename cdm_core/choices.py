"""The names that users choose between, with a plain description of each. Cheap to import."""

from typing import NamedTuple


class Choice(NamedTuple):
    label: str
    meaning: str


DIAGNOSTIC_MODELS = {
    "dina": Choice("DINA", "A question needs all of its skills."),
    "dino": Choice("DINO", "Any one of a question's skills is enough."),
    "additive": Choice("Additive logit", "Each of a question's skills helps by its own amount."),
    "lcdm": Choice("LCDM", "Each skill helps, and each combination of skills has its own effect."),
}
CLASS_MODELS = {
    "lca": Choice("Latent classes", "Everyone belongs to exactly one of a few hidden classes."),
    "ordered-lca": Choice(
        "Ordered stages", "Everyone is at one stage, and every item gets likelier from stage to stage."
    ),
    "mixed-membership": Choice(
        "Mixed membership",
        "Everyone is a blend with a share in every class, whereas ordinary latent class analysis puts each "
        "person in exactly one class and is only unsure which.",
    ),
}
MODELS = DIAGNOSTIC_MODELS | CLASS_MODELS
WITHOUT_LADDERS = ("lca", "mixed-membership")  # they have no guesses and slips, and can take item groups

STRUCTURES = {
    "free": Choice("Free profile shares", "Any combination of skills can be common or rare."),
    "independent": Choice("Independent skills", "Having one skill says nothing about the others."),
    "higher-order": Choice("One ability", "One general ability makes every skill more or less likely."),
    "hierarchy": Choice("Prerequisites", "Some skills cannot be had without others."),
}

PRIORS = {
    "pooled": Choice("Learn from this test", "Typical guessing, slipping and mastery are learned from the data."),
    "case-study": Choice("Case study", "Guesses and slips are about 1 in 6: Beta(5, 25)."),
    "flat": Choice("Flat", "Every guess and slip is equally likely: Beta(1, 1)."),
}

QUESTION_FORMATS = {0: "Open questions", 2: "True or false"} | {n: f"{n} options" for n in range(3, 7)}

METHODS = {
    "auto": Choice("Automatic", "The Bayesian method that suits the size of the problem."),
    "nuts": Choice("Bayesian (NUTS)", "Stan's NUTS sampler, with intervals for everything."),
    "approximate": Choice("Bayesian (approximate)", "Stan's Laplace approximation, for very large data."),
    "ml": Choice("Maximum likelihood", "EM, with no priors and no intervals."),
}


def suggested_structure(n_skills: int) -> str:
    """Past eight skills there are too many profiles for each to have a free share."""
    return "free" if n_skills <= 8 else "higher-order"
