"""Thirty visitors in Chromium each fit a different class at once, and then another thirty."""

import argparse
import io
import os
import time
from contextlib import suppress
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
import psutil

from benchmarks.classrooms import classroom
from benchmarks.pages import response, upload
from cdm_core.api import fit
from cdm_core.datasets import Dataset
from tests.browser.dashboard import LAUNCH, Visitor, chromium, running_server

_BUTTON = "See who has mastered what"
_CROWD_NICENESS = 19
_SECONDS_TO_TIDY = 70


def _megabytes(server: int) -> float:
    root = psutil.Process(server)
    return sum(process.memory_full_info().uss for process in (root, *root.children(recursive=True))) / 2**20


def _arrive(browser: Any, address: str, data: Dataset) -> Visitor:
    visitor = Visitor(browser, address, viewport={"width": 1000, "height": 700})
    visitor.context.set_default_timeout(600_000)
    upload(visitor, data)
    return visitor


def _probabilities(visitor: Visitor) -> np.ndarray:
    visitor.page.wait_for_url("**/class_results*")
    visitor.page.wait_for_timeout(600)
    visitor.open("Model results")
    return pd.read_csv(io.BytesIO(visitor.download("students.csv"))).iloc[:, 2:].to_numpy()


def _crowd(onlooker: Visitor, server: int, classes: list[Dataset]) -> dict[str, float]:
    """The crowd's browsers would be on other computers, so they run at the lowest priority."""
    own_processes = set(psutil.Process().children(recursive=True))
    browser = onlooker.context.browser.browser_type.launch(**LAUNCH)
    visitors = [_arrive(browser, onlooker.address, data) for data in classes]
    start = time.time() + 8
    for visitor in visitors:
        button = visitor.page.get_by_role("button", name=_BUTTON)
        button.evaluate("(button, at) => { setTimeout(() => button.click(), at - Date.now()) }", 1000 * start)
    for process in set(psutil.Process().children(recursive=True)) - own_processes:
        with suppress(psutil.Error, ProcessLookupError):
            for thread in process.threads() if "chrom" in process.name() else ():
                os.setpriority(os.PRIO_PROCESS, thread.id, _CROWD_NICENESS)
    time.sleep(max(start - time.time(), 0) + 1)

    waits: list[float] = []
    while not all("class_results" in visitor.page.url for visitor in visitors):
        waits.append(response(onlooker, partial(onlooker.open, ("New answers", "Data")[len(waits) % 2])))
        time.sleep(1)
    figures = {"last result, s": time.time() - start, "MB with all results": _megabytes(server)}
    figures |= {"page change, median s": median(waits), "page change, worst s": max(waits)}

    shown = []
    for visitor in visitors:
        shown.append(_probabilities(visitor))
        visitor.click("Clear everything")
        visitor.click("Yes, clear everything")
        visitor.context.close()
    browser.close()
    left = time.time()
    right = [np.allclose(fit(data).scores.traits, seen, atol=1e-5) for data, seen in zip(classes, shown, strict=True)]
    time.sleep(max(left + _SECONDS_TO_TIDY - time.time(), 0))
    return {"own right result": sum(right), **figures, "MB afterwards": _megabytes(server)}


def room(size: int, rounds: int) -> None:
    def some_class(seed: int) -> Dataset:
        return Dataset("", *classroom(seed, students=20 + seed % 31)[:2])

    with running_server() as (address, server), chromium() as browser:
        onlooker = _arrive(browser, address, some_class(0))
        onlooker.click(_BUTTON)
        _probabilities(onlooker)
        time.sleep(8)
        print(f"The server and its workers hold {_megabytes(server.pid):.0f} MB after one visitor.")
        for first in range(1, size * rounds, size):
            figures = _crowd(onlooker, server.pid, [some_class(seed) for seed in range(first, first + size)])
            print(f"\n{pd.Series(figures).round(2).to_string()}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    room(arguments.visitors, arguments.rounds)
