"""`cdm setup`."""

import argparse

from cdm_core.cli.console import note, showing_progress


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Afterwards nothing needs the network."


def run(args: argparse.Namespace) -> int:
    from cdm_core.engine import build
    from cdm_core.engine.cache import cache_folder

    with showing_progress() as progress:
        build.ensure_built(build.programs(), progress)
    note(f"Stan is set up in {cache_folder()}.")
    return 0
