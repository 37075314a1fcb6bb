"""The command line that the benchmarks share."""

import argparse
import secrets
from collections.abc import Callable, Collection, Mapping

import pandas as pd


def parser_with_parts(description: str | None, parts: Collection[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--part", choices=parts, nargs="+", default=list(parts), help="default: all")
    return parser


def run_timings(description: str | None, parts: Mapping[str, Callable[[int], pd.DataFrame]]) -> None:
    """Each part takes the seed for its simulated data, and its docstring heads its table."""
    parser = parser_with_parts(description, parts)
    parser.add_argument("--data-seed", type=int, default=secrets.randbelow(10**6), help="default: a fresh one")
    arguments = parser.parse_args()
    print(f"Simulated data use seed {arguments.data_seed}.")
    for name in arguments.part:
        table = parts[name](arguments.data_seed).to_string(index=False, float_format="{:.4g}".format, na_rep="")
        print(f"\n{parts[name].__doc__}\n{table}", flush=True)


def run_studies(
    description: str | None, parts: Mapping[str, tuple[Callable[[int, int], None], int]], first_seed: int
) -> None:
    """Each part takes the first seed and a number of runs, and comes with its usual number."""
    parser = parser_with_parts(description, parts)
    parser.add_argument("--runs", type=int, help="for the cheapest row of a table")
    parser.add_argument("--first-seed", type=int, default=first_seed)
    arguments = parser.parse_args()
    for name in arguments.part:
        study, runs = parts[name]
        study(arguments.first_seed, arguments.runs or runs)
