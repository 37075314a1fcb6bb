"""Everything needed to rerun a fit, open its draws and describe it, with no student's name or ID."""

import io
import json
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from cdm_core import __version__, limits
from cdm_core.analysis.blocks import log_likelihoods, map_patterns
from cdm_core.analysis.results import Results
from cdm_core.engine import build
from cdm_core.engine.em import Em
from cdm_core.engine.fit import Fit, prepare
from cdm_core.models.mixture import Patterns
from cdm_core.progress import Progress, silent
from cdm_core.reports.files import json_bytes, zip_bytes
from cdm_core.reports.methods import methods_paragraph

_FIXED_FILES = Path(__file__).parent / "bundle_files"
_MOST_ANSWERS = 20_000_000
_MOST_DRAWN_VALUES = 50_000_000
_MOST_LOG_LIKELIHOODS = 20_000_000
_MOST_WORK_ON_LOG_LIKELIHOODS = 500_000_000
_TOO_LARGE = "That is too large for a bundle. Save the analysis instead."
_Variables = Mapping[str, tuple[str, Sequence[str], np.ndarray]]  # name: dimension, its labels, draws by labels


def bundle_bytes(results: Results, progress: Progress = silent) -> bytes:
    """A ZIP file. Its README.txt lists the contents."""
    fit = results.fit
    limits.refuse_above(_MOST_ANSWERS, fit.responses.answers.size, "answers", _TOO_LARGE)
    limits.refuse_above(_MOST_DRAWN_VALUES, fit.draws.probabilities.size, "values in the draws", _TOO_LARGE)
    progress("Writing the data", 0)
    answers = io.BytesIO()
    np.savetxt(answers, fit.responses.answers, "%d", ",")
    files = {path.name.removesuffix(".in"): path.read_bytes() for path in sorted(_FIXED_FILES.glob("*.in"))}
    files |= {
        "methods.txt": methods_paragraph(results).encode() + b"\n",
        "settings.json": json_bytes(_settings(fit)),
        "answers.csv": answers.getvalue(),
        "model.stan": build.program_text(fit.model.stan_program).encode(),
        **_stan_inputs(fit),
    }
    if fit.method != "ml":
        progress("Writing the draws", 0.4)
        files["posterior.nc"] = _netcdf(_posterior(fit), fit.draws.chains)
        if by_student := _log_likelihood(fit):
            files["log_likelihood.nc"] = _netcdf(by_student, fit.draws.chains)
    progress("Packing", 0.8)
    return zip_bytes(files)


def _settings(fit: Fit) -> dict[str, Any]:
    return {
        "versions": {"cdm-dashboard": __version__} | {name: version(name) for name in ("cmdstanpy", "numpy", "scipy")},
        "method": fit.method,
        "seed": fit.seed,
        "spec": fit.spec.model_dump(mode="json"),
        "items": fit.responses.items,
        "categories": fit.responses.categories,
        "qmatrix": fit.qmatrix and {"skills": fit.qmatrix.skills, "needs": fit.qmatrix.needs.astype(int).tolist()},
    }


def _stan_inputs(fit: Fit) -> dict[str, bytes]:
    model, patterns = prepare(fit.responses, fit.qmatrix, fit.spec)
    mixture = model.mixture(patterns)
    best = Em(model, mixture, regularised=True).optima()[0]
    values = {
        "data.json": model.stan_data(mixture, best.expected),
        "inits.json": model.stan_start(mixture, best.estimate, np.random.default_rng(fit.seed)),
    }
    return {
        name: json.dumps(content, separators=(",", ":"), default=lambda array: array.tolist()).encode()
        for name, content in values.items()
    }


def _posterior(fit: Fit) -> _Variables:
    model, draws = fit.model, fit.draws
    items = model.items.values(draws.probabilities)
    variables = {"item": ("parameter", model.monitored(draws)[0][: items.shape[1]], items)}
    if draws.probabilities.size + draws.shares.size <= _MOST_DRAWN_VALUES:
        variables["share"] = ("profile" if fit.qmatrix else "class", model.profile_names, draws.shares)
    if fit.qmatrix:
        variables["rate"] = ("skill", list(model.trait_names), draws.shares @ model.space.traits)
    if learned := draws.hyperparameters:
        variables["hyper"] = ("hyperparameter", list(learned), np.column_stack(list(learned.values())))
    return variables


def _log_likelihood(fit: Fit) -> _Variables:
    """Of each student, by row of the answers. Empty if there would be too many."""
    rows = np.flatnonzero(fit.present)
    size = len(rows) * len(fit.draws)
    if size > _MOST_LOG_LIKELIHOODS or size * len(fit.model.mixture_space.class_sizes) > _MOST_WORK_ON_LOG_LIKELIHOODS:
        return {}
    patterns = Patterns.of(fit.responses.answers[rows])
    values = np.vstack(map_patterns(fit, patterns, partial(log_likelihoods, fit)))
    return {"answers": ("row", [str(row + 1) for row in rows], values.astype(np.float32)[patterns.of_student].T)}


def _netcdf(variables: _Variables, chains: int) -> bytes:
    """Classic NetCDF, which SciPy writes and xarray reads with no further library."""
    from scipy.io import netcdf_file  # slow to import

    buffer = io.BytesIO()
    with netcdf_file(buffer, "w", version=2) as file:
        for name, (dimension, labels, values) in variables.items():
            letters = np.array([label.encode(errors="replace") for label in labels])[:, None].view("S1")
            sizes = {"chain": chains, "draw": len(values) // chains, dimension: len(labels)}
            for new, size in (sizes | {f"{dimension}_letters": letters.shape[1]}).items():
                if new not in file.dimensions:
                    file.createDimension(new, size)
            coordinate = file.createVariable(dimension, "c", (dimension, f"{dimension}_letters"))
            coordinate[:], coordinate._Encoding = letters, "utf-8"
            file.createVariable(name, values.dtype, tuple(sizes))[:] = values.reshape(*sizes.values())
        for name in ("chain", "draw"):
            file.createVariable(name, "i", (name,))[:] = np.arange(file.dimensions[name])
        file.flush()
        return buffer.getvalue()
