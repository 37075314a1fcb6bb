"""Starting fits, and keeping the finished ones."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from cdm_app import show, tasks
from cdm_app.server import Task
from cdm_app.state import require_results, workspace
from cdm_core.analysis.results import Results, analyse
from cdm_core.checks.comparison import fit_names
from cdm_core.datasets import Dataset
from cdm_core.engine.fit import prepare
from cdm_core.engine.planning import Plan, plan
from cdm_core.models.spec import ModelSpec

_TASK = "fit"
_MOST_KEPT = 8
_MOST_SHARES_KEPT = 160_000_000  # 1.2 GB: three fits with 15 skills


def start(dataset: Dataset, spec: ModelSpec, method: str = "auto", seed: int = 1, then: Path | None = None) -> None:
    """Fits, unless the same fit is already at hand, and then opens the page `then`."""
    space = workspace()
    planned = plan(*prepare(dataset.responses, dataset.qmatrix, spec), method)  # refuses what the worker would
    for results in space.fits:
        done = results.fit
        same_method = done.method == planned.method or (method, done.method) == ("auto", "nuts")
        if same_method and (results.dataset.fingerprint, done.spec, done.seed) == (dataset.fingerprint, spec, seed):
            space.results = results
            if then:
                st.switch_page(then)
            st.rerun()
    work = partial(analyse, dataset, spec, method, seed)
    begin = partial(tasks.start, _TASK, f"Fitting {dataset.name}", work, then=then)
    if planned.is_long:
        _confirm(planned, begin)
    else:
        begin()


@st.dialog("This fit will take a while")
def _confirm(planned: Plan, begin: Callable[[], None]) -> None:
    st.write(
        f"Expect about **{planned.wait}** on a laptop. You can use the other pages meanwhile, or cancel at any time."
    )
    approximate = "An approximation is tried first. If it fails its check, the wait is much longer. " * (
        planned.method == "approximate"
    )
    st.caption(f"{approximate}Fewer skills, classes or students would be quicker.")
    if st.button("Start the fit", type="primary"):
        with show.explaining():
            begin()


def keep(results: Results, replacing: Results | None = None) -> None:
    space = workspace()
    space.fits = [*(other for other in space.fits if other is not replacing), results][-_MOST_KEPT:]
    while len(space.fits) > 1 and sum(kept.fit.draws.shares.size for kept in space.fits) > _MOST_SHARES_KEPT:
        del space.fits[0]
    space.results = results


def collect() -> Task | None:
    """Takes in a fit that has ended, on whichever page the visitor now is."""
    space = workspace()
    task = space.tasks.get(_TASK)
    if task is None or task.job.is_active:
        return None
    del space.tasks[_TASK]
    if task.job.result:
        keep(task.job.result)
        space.destination, space.arrived = task.then, False
    return task


def current(with_settings: bool = True) -> Results:
    """The results to show, under a line that says which data and settings they belong to."""
    results, space = require_results(), workspace()
    if len(space.fits) > 1 and with_settings:
        labels = fit_names(space.fits, repr)
        chosen = st.selectbox("Fit", labels, space.fits.index(results), label_visibility="collapsed")
        results = space.results = space.fits[labels.index(chosen)]
    else:
        st.caption(show.plain(repr(results) if with_settings else results.dataset))
    if space.dataset and space.dataset.fingerprint != results.dataset.fingerprint:
        st.warning(show.plain(f"These results are not for the data now loaded, {space.dataset}."))
    return results
