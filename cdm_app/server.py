"""What all visitors share: the job runner, Stan's set-up and the register of workspaces."""

import atexit
import ctypes
import gc
import secrets
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from cdm_core.analysis.results import Results
from cdm_core.data import ReadOptions, Source
from cdm_core.datasets import Dataset
from cdm_core.engine import build
from cdm_core.engine.jobs import Job, JobRunner

_PRELOADED = ("cdm_core.analysis.results", "cdm_core.engine.laplace", "cdm_core.engine.nuts", "arviz_stats.base")
_ABANDONED_AFTER_SECONDS = 4 * 3600


@dataclass(eq=False)
class Task:
    job: Job
    title: str
    inputs: Any = None  # what it was started with, to tell whether its result still applies
    then: Path | None = None  # the page to open when it is done


@dataclass(eq=False)
class Uploads:
    """The files as they came, kept through errors, reloads and changes of page."""

    answers: dict[str, Source] = field(default_factory=dict)
    options: ReadOptions = field(default_factory=ReadOptions)
    qmatrix: Source | None = None


@dataclass(eq=False)
class Workspace:
    """One visitor's work. It lives on the server under a random id in the address, so a reload loses nothing."""

    id: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    last_seen: float = field(default_factory=time.monotonic)
    uploads: Uploads = field(default_factory=Uploads)
    offered: Dataset | None = None  # as the Data page last gave it
    dataset: Dataset | None = None  # with any later changes, such as a dropped question
    values: dict[str, Any] = field(default_factory=dict)  # of controls, by key
    remembered: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    tasks: dict[str, Task] = field(default_factory=dict)
    fits: list[Results] = field(default_factory=list)  # oldest first
    results: Results | None = None  # the one being shown
    destination: Path | None = None  # the page to which finished work is taking the visitor
    arrived: bool = False


class Server:
    def __init__(self) -> None:
        self.runner = JobRunner(_PRELOADED)
        self._workspaces: dict[str, Workspace] = {}
        self.setup: Job | None = None
        self.start_setup()
        atexit.register(self.runner.close)
        threading.Thread(target=self._expire_forever, daemon=True).start()

    def start_setup(self) -> None:
        """Builds the default model's program, if that is still to do. The others are built when first needed."""
        self.setup = self.runner.submit(partial(build.executable, "monotone"))

    def find(self, workspace_id: str | None) -> Workspace | None:
        return self._workspaces.get(workspace_id or "")

    def create(self) -> Workspace:
        workspace = Workspace()
        self._workspaces[workspace.id] = workspace
        return workspace

    def forget(self, workspace: Workspace) -> None:
        self._workspaces.pop(workspace.id, None)
        for task in list(workspace.tasks.values()):
            self.runner.cancel(task.job)

    def expire(self, idle_seconds: float = _ABANDONED_AFTER_SECONDS) -> None:
        for workspace in list(self._workspaces.values()):
            if time.monotonic() - workspace.last_seen > idle_seconds:
                self.forget(workspace)

    def _expire_forever(self) -> None:
        while True:
            time.sleep(60)
            self.expire()
            _return_free_memory()


def _return_free_memory() -> None:
    gc.collect()
    with suppress(AttributeError, OSError, TypeError):  # only glibc has this, and only glibc needs it
        ctypes.CDLL(None).malloc_trim(0)


@st.cache_resource(show_spinner=False)
def server() -> Server:
    return Server()
