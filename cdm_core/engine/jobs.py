"""Long work in worker processes, with progress, cancelling and a fair queue."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import psutil

from cdm_core.engine.processes import end_tree, python_module
from cdm_core.engine.scratch import sweep
from cdm_core.errors import CdmError

State = Literal["waiting", "running", "done", "failed", "cancelled"]

_MOST_WAITING = 100
_BEHIND_PAGES, _BEHIND_SHORT_JOBS = 8, 19  # niceness
_RETIRE_ABOVE_BYTES = 400 * 2**20
_WORKER_DIED = "The work stopped unexpectedly, perhaps for lack of memory. Your data are kept: try again."


class _Worker:
    def __init__(self, modules: Sequence[str]) -> None:
        command, environment = python_module("cdm_core.engine.worker")
        self.process = subprocess.Popen(
            [*command, *modules], env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        self.lower_priority(_BEHIND_PAGES)

    def run(self, work: Callable[..., Any], progress: Callable[[str, float], None]) -> tuple[State, Any]:
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump(pickle.dumps(work), self.process.stdin)
            self.process.stdin.flush()
            while (message := pickle.load(self.process.stdout))[0] == "progress":
                progress(*message[1])
        except Exception:  # a dead worker shows as a broken pipe, or as almost any failure to unpickle
            self.end()
            return "failed", _WORKER_DIED
        return message

    def is_reusable(self) -> bool:
        with suppress(psutil.Error):
            small = psutil.Process(self.process.pid).memory_info().rss < _RETIRE_ABOVE_BYTES
            return small and self.process.poll() is None
        return False

    def lower_priority(self, niceness: int) -> None:
        if sys.platform == "win32":
            niceness = psutil.BELOW_NORMAL_PRIORITY_CLASS if niceness == _BEHIND_PAGES else psutil.IDLE_PRIORITY_CLASS
        with suppress(psutil.Error):
            root = psutil.Process(self.process.pid)
            for process in (root, *root.children(recursive=True)):
                process.nice(niceness)

    def end(self) -> None:
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)  # also reaches the chains of a worker that died
        elif self.process.poll() is None:
            end_tree(self.process.pid)
        self.process.wait()
        sweep()


@dataclass(eq=False)
class Job:
    work: Callable[..., Any]  # picklable, and takes `progress`
    state: State = "waiting"
    message: str = "Starting"
    fraction: float = 0
    result: Any = None
    error: str = ""
    _worker: _Worker | None = field(default=None, repr=False)
    _in_background: bool = False
    _finished: threading.Event = field(default_factory=threading.Event, repr=False)

    @property
    def is_active(self) -> bool:
        return self.state in ("waiting", "running")

    def wait(self, seconds: float) -> bool:
        return self._finished.wait(seconds)


class JobRunner:
    """Runs jobs in order of arrival, a few at a time.

    A job that outlasts `patience` seconds moves to low priority and gives up its place, so that it cannot hold up
    the short ones behind it. One worker is kept ready, with `modules` already imported.
    """

    def __init__(self, modules: Sequence[str] = (), places: int | None = None, patience: float = 15) -> None:
        self._modules, self._patience = modules, patience
        self._places = places or max(2, (os.cpu_count() or 1) // 3)  # a fit keeps up to four cores busy
        self._lock = threading.RLock()
        self._waiting: list[Job] = []
        self._running: list[Job] = []
        self._spare: _Worker | None = _Worker(modules)
        self._closed = False

    def submit(self, work: Callable[..., Any]) -> Job:
        with self._lock:
            if len(self._waiting) >= _MOST_WAITING:
                raise CdmError("The server is busy with other people's fits. Try again in a minute.")
            job = Job(work)
            self._waiting.append(job)
            self._dispatch()
            return job

    @property
    def is_idle(self) -> bool:
        return not any(job.is_active for job in (*self._waiting, *self._running))

    def position(self, job: Job) -> int:
        """The job's place in the queue, from one. Zero once it has left."""
        with self._lock:
            return self._waiting.index(job) + 1 if job in self._waiting else 0

    def cancel(self, job: Job) -> None:
        with self._lock:
            if job.is_active:
                job.state = "cancelled"
                if job._worker:
                    job._worker.end()
                else:
                    self._waiting.remove(job)
                    job._finished.set()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for job in (*self._waiting, *self._running):
                self.cancel(job)
            if self._spare:
                self._spare.end()

    def _dispatch(self) -> None:
        while self._waiting and sum(not job._in_background for job in self._running) < self._places:
            job = self._waiting.pop(0)
            spare, self._spare = self._spare, None
            job._worker = spare if spare and spare.is_reusable() else _Worker(self._modules)
            job.state = "running"
            self._running.append(job)
            threading.Thread(target=self._run, args=(job, job._worker), daemon=True).start()

    def _run(self, job: Job, worker: _Worker) -> None:
        def progress(message: str, fraction: float) -> None:
            job.message, job.fraction = message, fraction

        timer = threading.Timer(self._patience, self._move_to_background, (job, worker))
        timer.daemon = True
        timer.start()
        state, outcome = worker.run(job.work, progress)
        timer.cancel()
        with self._lock:
            if job.state != "cancelled":
                job.result, job.error = (outcome, "") if state == "done" else (None, outcome)
                job.state = state
            job._finished.set()
            self._running.remove(job)
            if self._spare is None and not job._in_background and worker.is_reusable():
                self._spare = worker
            else:
                worker.end()
            self._dispatch()
            if self._spare is None and not self._running and not self._closed:
                self._spare = _Worker(self._modules)

    def _move_to_background(self, job: Job, worker: _Worker) -> None:
        with self._lock:
            if job.is_active and sum(other._in_background for other in self._running) < 2 * self._places:
                job._in_background = True
                worker.lower_priority(_BEHIND_SHORT_JOBS)
                self._dispatch()
