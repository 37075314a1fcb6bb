"""A saved analysis: data, settings and draws in one ZIP file that reopens with no refit.

It holds `analysis.json` and plain .npy arrays, and no pickle. docs/saved-analyses.md describes the format.
"""

import io
import json
import zipfile
import zlib
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cdm_core import limits
from cdm_core.analysis.results import Results
from cdm_core.arrays import Floats
from cdm_core.data import QMatrix, Reading, Responses
from cdm_core.datasets import Dataset
from cdm_core.engine.convergence import Approximation, Convergence
from cdm_core.engine.fit import Fit, prepare
from cdm_core.errors import InputError
from cdm_core.models.assemble import assemble
from cdm_core.models.model import Draws, Model
from cdm_core.models.simulate import Simulation
from cdm_core.models.spec import ModelSpec
from cdm_core.models.structures import SkillShares
from cdm_core.reports.files import write_atomically

FORMAT_VERSION = 2
SUFFIX = ".cdm"
_FORMAT = "cdm-dashboard analysis"
_MANIFEST = "analysis.json"
_MOST_LISTED_PROFILES = 256
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, AttributeError, RuntimeError)


def save(results: Results, path: str | Path) -> None:
    refuse_to_replace(Path(path))
    write_atomically({Path(path): saved_bytes(results)})


def refuse_to_replace(path: Path) -> None:
    """Only a saved analysis may be saved over."""
    if path.exists() and not (zipfile.is_zipfile(path) and zipfile.Path(path, _MANIFEST).exists()):
        raise InputError(f"{path} exists and is not a saved analysis. Choose another name.")


def load(path: str | Path) -> Results:
    try:
        with Path(path).open("rb") as file:
            return open_saved(Path(path).name, file.read(limits.MAX_UNPACKED_BYTES + 2**20))
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the path.") from error


def saved_bytes(results: Results) -> bytes:
    dataset, fit = results.dataset, results.fit
    responses, reading, truth, found = dataset.responses, dataset.reading, dataset.simulation, fit.convergence
    arrays: dict[str, Any] = {
        "answers": responses.answers,
        "needs": dataset.qmatrix and dataset.qmatrix.needs,
        "probabilities": fit.draws.probabilities,
        **_packed_shares(fit),
        "hyperparameters": np.array(list(fit.draws.hyperparameters.values())),
        "memberships": fit.draws.memberships,
        "relabelled": fit.draws.relabelled,
        "diagnostics": found and found.table[["rhat", "ess_bulk"]].to_numpy(),
        "true_probabilities": truth and truth.parameters.probabilities,
        "true_shares": truth and truth.parameters.shares,
        "true_traits": truth and truth.traits,
    }
    manifest = {
        "format": _FORMAT,
        "version": FORMAT_VERSION,
        "name": dataset.name,
        **{name: getattr(responses, name) for name in ("students", "ids", "items", "categories")},
        "skills": dataset.qmatrix and dataset.qmatrix.skills,
        "aliases": dataset.qmatrix and dataset.qmatrix.aliases,
        "groups": dataset.groups,
        "reading": reading and _reading_record(reading),
        "simulated_from": truth and {"spec": truth.model.spec.model_dump(), "qmatrix": _qmatrix_record(truth.qmatrix)},
        "spec": fit.spec.model_dump(),
        **{name: getattr(fit, name) for name in ("method", "seed", "converged", "seconds", "log_likelihood")},
        "chains": fit.draws.chains,
        "hyperparameters": list(fit.draws.hyperparameters),
        "divergences": found and found.divergences,
        "approximation": fit.approximation and asdict(fit.approximation),
    }
    text = json.dumps(manifest).encode()
    kept = {name: array for name, array in arrays.items() if array is not None}
    if len(text) + sum(array.nbytes + 256 for array in kept.values()) > limits.MAX_UNPACKED_BYTES:
        raise InputError("This analysis is too large to save. Download its tables instead.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(_MANIFEST, text, zipfile.ZIP_DEFLATED)
        for name, array in kept.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


def _packed_shares(fit: Fit) -> dict[str, Floats]:
    """Very many shares that follow from a few parameters are saved as those."""
    structure, draws = fit.model.structure, fit.draws
    if isinstance(structure, SkillShares) and fit.method != "ml" and draws.shares.shape[1] > _MOST_LISTED_PROFILES:
        return {"easiness_and_slope": structure.easiness_and_slope(draws.shares, draws.hyperparameters)}
    return {"shares": draws.shares}


def _unpacked_shares(model: Model, arrays: dict[str, np.ndarray]) -> Floats:
    if "shares" in arrays or not isinstance(model.structure, SkillShares):
        return arrays["shares"]
    packed = arrays["easiness_and_slope"]
    _refuse_unpacked(8 * len(packed) * len(model.space.traits))
    return model.structure.shares_at(packed[:, :-1], packed[:, -1])


def _refuse_unpacked(size: int, limit: int = limits.MAX_UNPACKED_BYTES) -> None:
    if size > limit:
        raise InputError("It unpacks to more than a saved analysis can hold.")


def _reading_record(reading: Reading) -> dict[str, Any]:
    chosen = None if reading.chosen is None else reading.chosen.tolist()
    return {"notes": reading.notes, "key": reading.key, "cohorts": reading.cohorts, "chosen": chosen}


def _qmatrix_record(qmatrix: QMatrix | None) -> dict[str, Any] | None:
    return {"skills": qmatrix.skills, "needs": qmatrix.needs.tolist()} if qmatrix else None


def open_saved(name: str, content: bytes) -> Results:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
            _refuse_unpacked(sum(sizes.values()))
            _refuse_unpacked(sizes[_MANIFEST], limits.MAX_FILE_BYTES)
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] == _FORMAT and manifest["version"] > FORMAT_VERSION:
                raise InputError("It was saved by a newer CDM Dashboard. Update this one to open it.")
            arrays = {member[:-4]: _array(archive.read(member)) for member in sizes if member.endswith(".npy")}
        return _results(manifest, arrays)
    except InputError as error:
        raise InputError(f"{name} cannot be opened. {error}") from error
    except _DAMAGE as error:
        raise InputError(f"{name} is not a saved analysis, or is damaged or incomplete. Save it again.") from error


def _array(content: bytes) -> np.ndarray:
    """Unlike np.load, this never allocates the size that a damaged header claims."""
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
    return np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape, order="F" if fortran_order else "C")


def _texts(values: Any) -> Any:
    return tuple(value if isinstance(value, str) else _texts(value) for value in values)


def _results(manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Results:
    students, ids, items, categories = (_texts(manifest[key]) for key in ("students", "ids", "items", "categories"))
    responses = Responses(students, ids, items, arrays["answers"], categories)
    qmatrix = manifest["skills"] and QMatrix(
        items, _texts(manifest["skills"]), arrays["needs"], _texts(manifest["aliases"])
    )
    dataset = Dataset(str(manifest["name"]), responses, qmatrix, _texts(manifest["groups"]))
    if record := manifest["reading"]:
        chosen = record["chosen"] and np.array(record["chosen"], dtype=object).reshape(responses.answers.shape)
        notes, cohorts = _texts(record["notes"]), _texts(record["cohorts"])
        reading = Reading(responses=responses, notes=notes, key=dict(record["key"]), chosen=chosen, cohorts=cohorts)
        dataset = replace(dataset, reading=reading)
    if record := manifest["simulated_from"]:
        true_q = record["qmatrix"] and QMatrix(items, _texts(record["qmatrix"]["skills"]), record["qmatrix"]["needs"])
        true_model = assemble(ModelSpec(**record["spec"]), items, categories, true_q)
        truth = _checked(true_model, Draws(arrays["true_probabilities"], arrays["true_shares"]))
        dataset = replace(dataset, simulation=Simulation(responses, true_q, true_model, truth, arrays["true_traits"]))

    model, _ = prepare(responses, qmatrix, ModelSpec(**manifest["spec"]))
    hyperparameters = dict(zip(manifest["hyperparameters"], arrays["hyperparameters"], strict=True))
    shares, optional = _unpacked_shares(model, arrays), (arrays.get("memberships"), arrays.get("relabelled"))
    draws = _checked(model, Draws(arrays["probabilities"], shares, manifest["chains"], hyperparameters, *optional))
    convergence = None
    if "diagnostics" in arrays:
        rhat, ess = arrays["diagnostics"].T
        table = pd.DataFrame({"parameter": model.monitored(draws)[0], "rhat": rhat, "ess_bulk": ess})
        convergence = Convergence(table, int(manifest["divergences"]), len(draws))
    settings = {name: manifest[name] for name in ("method", "seed", "converged", "seconds", "log_likelihood")}
    settings["approximation"] = manifest["approximation"] and Approximation(**manifest["approximation"])
    skills = qmatrix if model.spec.is_diagnostic else None
    return Results(dataset, Fit(responses, skills, model, draws, convergence=convergence, **settings))


def _checked(model: Model, draws: Draws) -> Draws:
    shapes = (len(draws), *model.items.possible.shape), (len(draws), len(model.space.traits))
    if (draws.probabilities.shape, draws.shares.shape) != shapes or not len(draws) or len(draws) % draws.chains:
        raise ValueError("the draws do not fit the model")
    return draws
