"""The dashboard as visitors feel it, in Chromium."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd

from benchmarks.classrooms import classroom
from benchmarks.running import run_timings
from benchmarks.speed import simulated, timed
from cdm_core.data import csv_bytes
from cdm_core.datasets import Dataset, load_sample
from tests.browser.dashboard import Visitor, chromium, running_server

# Resolves with the time from the last input event until a script run has ended and the page has been painted.
_STOPWATCH = """() => {
    const app = document.querySelector('[data-testid=stApp]');
    let began;
    for (const kind of ['pointerup', 'keyup']) addEventListener(kind, () => began = performance.now(), true);
    window.lap = new Promise(resolve => new MutationObserver((_, observer) => {
        if (began && app.dataset.testScriptState === 'notRunning') {
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - began) / 1000)));
        }
    }).observe(app, {attributeFilter: ['data-test-script-state']}));
}"""


def upload(visitor: Visitor, data: Dataset) -> None:
    assert data.qmatrix
    for name, table in (("answers", data.responses.to_frame()), ("qmatrix", data.qmatrix.to_frame())):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, f"{name}.csv").write_bytes(csv_bytes(table))
            visitor.upload(name, Path(folder, f"{name}.csv"))


def response(visitor: Visitor, action: Callable[[], Any]) -> float:
    visitor.page.wait_for_timeout(300)
    visitor.page.evaluate(_STOPWATCH)
    action()
    return visitor.page.evaluate("window.lap")


def click_to_heatmap(visitor: Visitor, is_long: bool) -> float:
    visitor.open("Model and priors")
    visitor.page.wait_for_timeout(1500)
    visitor.page.get_by_role("button", name="Fit the model").click()
    if is_long:
        visitor.page.get_by_role("button", name="Start the fit").click()
    began = time.perf_counter()
    visitor.page.wait_for_function("document.querySelector('.st-key-heatmap .heatmaplayer image')", timeout=600_000)
    return time.perf_counter() - began


def interactions(visitor: Visitor) -> dict[str, float]:
    def middle(actions: list[Callable[[], Any]]) -> float:
        return median(response(visitor, action) for action in actions)

    def search(text: str) -> None:
        box = visitor.page.get_by_label("Find a student")
        box.fill(text)
        box.press("Enter")

    visitor.page.wait_for_timeout(1500)
    times = {
        "sort": middle([partial(visitor.select, "Sort by", order) for order in ("Name", "Overall", "File order")]),
        "search": middle([partial(search, text) for text in ("1", "12", "")]),
    }
    for title in ("Class results", "Data", "Model results", "Model and priors"):
        visits = []
        for _ in range(3):
            visitor.open("New answers")
            visits.append(response(visitor, partial(visitor.open, title)))
        times[f"open {title}"] = median(visits)
    slider = visitor.page.get_by_role("slider", name="Typical guess expected")
    return times | {"prior slider": middle([partial(slider.press, "ArrowRight")] * 5)}


def downloads(visitor: Visitor) -> dict[str, float]:
    times = {}
    for page, names in (
        ("Model results", ["students.csv", "All tables"]),
        ("Class results", ["Class report", "Excel"]),
    ):
        visitor.open(page)
        if page == "Class results":
            visitor.click("Download", "tab")
        for name in names:
            times[f"download {name}"] = timed(partial(visitor.download, name), 1)
    return times


def _responses(inputs: dict[str, Dataset], is_long: bool = False) -> pd.DataFrame:
    rows = {}
    with running_server() as (address, _), chromium() as browser:
        for name, data in inputs.items():
            visitor = Visitor(browser, address)
            upload(visitor, data)
            rows[name] = {"click to heatmap": click_to_heatmap(visitor, is_long)}
            rows[name] |= interactions(visitor) | downloads(visitor)
            visitor.context.close()
    return pd.DataFrame(rows).reset_index(names="")


def usual(seed: int) -> pd.DataFrame:
    """Seconds, for usual sizes"""
    own = {"class of 30": Dataset("", *classroom(seed, students=30)[:2])}
    return _responses(own | {name: load_sample(name) for name in ("fraction15", "ecpe")})


def large(seed: int) -> pd.DataFrame:
    """Seconds, for very many students"""
    return _responses({"100,000 × 40": simulated(100_000, 40, 6, seed)}, is_long=True)


if __name__ == "__main__":
    run_timings(__doc__, {"usual": usual, "large": large})
