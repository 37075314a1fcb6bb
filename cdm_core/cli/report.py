"""`cdm report`."""

import argparse
from pathlib import Path

from cdm_core.cli.console import note, showing_progress


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("analysis", metavar="ANALYSIS", help="a file from cdm fit --save, or from the dashboard")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for the reports")
    add("--class", dest="cohort", metavar="LABEL", help="one of several combined classes")
    add("--thresholds", nargs=2, type=float, default=(), metavar=("LOW", "HIGH"), help="default: 0.2 0.8")
    add("--close-calls", action="store_true", help="refit under other priors, and mark the verdicts that change")


def run(args: argparse.Namespace) -> int:
    from dataclasses import replace

    from cdm_core.analysis.robustness import alternative_probabilities
    from cdm_core.analysis.verdicts import Thresholds
    from cdm_core.reports.files import OutputFolder
    from cdm_core.reports.saved import load
    from cdm_core.reports.teacher import REPORT_FILES, STUDENT_PAGES, report_files
    from cdm_core.teaching.view import ClassView

    results = load(args.analysis)
    view = ClassView(results, Thresholds(*args.thresholds), args.cohort)
    folder = OutputFolder(args.out, REPORT_FILES, "report")
    if args.close_calls:
        with showing_progress() as progress:
            view = replace(view, alternatives=alternative_probabilities(results, progress))
    files = report_files(view)
    folder.write(files, results.summary)
    if STUDENT_PAGES not in files:
        note("There are too many students for a page each. Choose one class with --class.")
    note(view.lead, f"The reports are in {args.out}.")
    return 0
