"""`cdm fit`."""

import argparse
import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cdm_core.choices import METHODS, suggested_structure
from cdm_core.cli import inputs
from cdm_core.cli.console import note, showing_progress
from cdm_core.errors import InputError, NotConvergedError
from cdm_core.resources import source_digest

if TYPE_CHECKING:
    from cdm_core.datasets import Dataset
    from cdm_core.models.spec import ModelSpec
    from cdm_core.reports.files import OutputFolder

_TABLES = ("students", "profiles", "skills", "items", "classes", "diagnostics")


def configure(parser: argparse.ArgumentParser) -> None:
    inputs.add_data_options(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    parser.add_argument("--save", type=Path, metavar="FILE", help="also save the analysis, to reopen later")
    parser.add_argument("--reports", action="store_true", help="also write the class report, pages and workbook")
    parser.add_argument("--refit", action="store_true", help="fit even if the folder holds this very fit")
    parser.add_argument("--method", choices=METHODS, default="auto")
    inputs.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    from cdm_core.reports import saved
    from cdm_core.reports.files import OutputFolder, hash_of

    dataset = inputs.read_dataset(args)
    spec = inputs.read_spec(args, dataset)
    if args.reports and not spec.is_diagnostic:
        raise InputError("The reports are about skills, so they need a Q-matrix and a diagnostic model.")
    folder = OutputFolder(args.out, (f"{name}.csv" for name in _TABLES))
    if args.save:
        saved.refuse_to_replace(args.save)
    fingerprint, summary = _fingerprint(args, dataset, spec), folder.last_summary()
    lacks_saved = args.save and summary.get("converged") and summary.get("saved") != hash_of(args.save)
    if summary.get("fingerprint") == fingerprint and not (lacks_saved or args.refit):
        note("Nothing has changed since the last fit into this folder, so it stands. To fit anyway, add --refit.")
    else:
        summary = _fit(args, dataset, spec, folder, fingerprint)
    if not summary["converged"]:
        raise NotConvergedError(" ".join([*summary["report"], f"The diagnostics are in {args.out}."]))
    note(*summary["report"], f"The results are in {args.out}.")
    return 0


def _fingerprint(args: argparse.Namespace, dataset: "Dataset", spec: "ModelSpec") -> str:
    """Of everything that the files to be written depend on."""
    assert dataset.reading
    reading = dataset.reading
    chosen = None if reading.chosen is None else reading.chosen.tolist()  # the reports and saved file quote these
    as_read = reading.notes, reading.key, reading.cohorts, chosen, dataset.qmatrix and dataset.qmatrix.aliases
    settings = dataset.fingerprint, as_read, spec, args.method, args.seed, args.reports, source_digest()
    return hashlib.sha256(ascii(settings).encode()).hexdigest()


def _fit(
    args: argparse.Namespace, dataset: "Dataset", spec: "ModelSpec", folder: "OutputFolder", fingerprint: str
) -> dict[str, Any]:
    from cdm_core.analysis.results import analyse
    from cdm_core.reports import saved
    from cdm_core.reports.files import hash_of, table_files

    if dataset.qmatrix and spec.is_diagnostic and not (args.structure or args.hierarchy):
        count = len(dataset.qmatrix.skills)
        if (suggested := suggested_structure(count)) != spec.structure:
            note(f"With {count} skills, --structure {suggested} is much quicker and needs fewer students.")
    with showing_progress() as progress:
        results = analyse(dataset, spec, args.method, args.seed, progress)
    files, summary = table_files(results.tables()), results.summary | {"fingerprint": fingerprint}
    if args.reports and results.converged:
        from cdm_core.reports.teacher import report_files  # plotly is slow to import

        files |= report_files(results)
    try:
        if args.save and results.converged:
            saved.save(results, args.save)
            summary["saved"] = hash_of(args.save)
    finally:  # the tables are kept even if the analysis cannot be
        folder.write(files, summary)
    return summary
