"""Builds each Stan program once, into the cache."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from cdm_core.engine import toolchain
from cdm_core.engine.cache import CACHE_SETTING, cache_folder, setup_lock
from cdm_core.engine.processes import run_watched
from cdm_core.errors import SetupError
from cdm_core.progress import Progress, silent
from cdm_core.resources import STAN_SOURCES

_SUFFIX = ".exe" if sys.platform == "win32" else ""
_SHARED_OBJECT = "main*.o"
_TYPICAL_BUILD_SECONDS = 80
_BYTES_FOR_TWO_PROGRAMS = 7 * 2**30  # the compiler takes 3 GB for each


def programs() -> list[str]:
    return sorted(path.stem for path in STAN_SOURCES.glob("*.stan"))


def program_text(program: str) -> str:
    """The program as one file, with its includes written out."""
    return re.sub(
        r"^ *#include (\S+)\n",
        lambda include: (STAN_SOURCES / include[1]).read_text("utf-8"),
        (STAN_SOURCES / f"{program}.stan").read_text("utf-8"),
        flags=re.MULTILINE,
    )


def is_built(program: str) -> bool:
    return _runs(_location(program))


def executable(program: str, progress: Progress = silent) -> Path:
    ensure_built([program], progress)
    return _location(program)


def ensure_built(wanted: list[str], progress: Progress = silent) -> None:
    """Fetches the toolchain and compiles, where that was not done or has been damaged."""
    if all(map(is_built, wanted)):
        return
    try:
        with setup_lock(progress):
            if missing := [program for program in wanted if not is_built(program)]:
                _build_or_repair(missing, progress)
    except OSError as error:
        raise SetupError(
            f"Stan could not be set up in {cache_folder()} ({error.strerror}). "
            f"Make room there, or set {CACHE_SETTING} to another folder."
        ) from error


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _builds() -> Path:
    return cache_folder() / f"programs-{_digest(toolchain.identity())}"


def _location(program: str) -> Path:
    return _builds() / f"{program}_{_digest(program_text(program))}{_SUFFIX}"


def _runs(path: Path) -> bool:
    for folder in map(str, toolchain.library_folders()):
        if folder not in os.environ["PATH"]:
            os.environ["PATH"] += os.pathsep + folder
    try:
        return subprocess.run([path, "info"], capture_output=True, check=False).returncode == 0
    except OSError:
        return False


def _build_or_repair(missing: list[str], progress: Progress) -> None:
    may_be_damaged = toolchain.is_fetched() and not toolchain.own_cmdstan()
    try:
        _build(missing, progress)
    except SetupError:
        if not may_be_damaged:
            raise
        toolchain.discard()
        for shared in _builds().glob(_SHARED_OBJECT):
            shared.unlink()
        _build(missing, progress)


def _build(missing: list[str], progress: Progress) -> None:
    tools, builds = toolchain.ensure(progress), _builds()
    builds.mkdir(exist_ok=True)
    for abandoned in builds.glob("building-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix="building-", dir=builds) as name:
        folder = Path(name)
        built = {program: folder / f"{program}{_SUFFIX}" for program in missing}
        for program in missing:
            (folder / f"{program}.stan").write_text(program_text(program), "utf-8")
        is_cramped = len(missing) > 1 and psutil.virtual_memory().available < _BYTES_FOR_TWO_PROGRAMS
        options = ["-j1" if is_cramped else "-j2", "STANCFLAGS=--O1"]
        if not toolchain.own_cmdstan():
            # CmdStan's prebuilt main.o corrupts the heap when linked with code for another instruction set,
            # so it is compiled again with our flags, once for all programs.
            main = tools.cmdstan / "src" / "cmdstan" / "main.cpp"
            for source in (main, *builds.glob(_SHARED_OBJECT)):
                shutil.copyfile(source, folder / source.name)
            options.append(f"CMDSTAN_MAIN={(folder / 'main.cpp').as_posix()}")
        _make(tools, options, list(built.values()), progress)
        for program, path in built.items():
            if not _runs(path):
                raise SetupError(f"The Stan program {program} was built but does not start.")
            path.replace(_location(program))
        for shared in folder.glob(_SHARED_OBJECT):
            shared.replace(builds / shared.name)


def _make(tools: toolchain.Toolchain, options: list[str], targets: list[Path], progress: Progress) -> None:
    search = tools.environment.get("PATH")
    make = shutil.which("make", path=search) or shutil.which("mingw32-make", path=search)
    if make is None:
        raise SetupError("Building Stan programs needs `make`, which was not found.")
    what, wait = ("model", "a minute or two") if len(targets) == 1 else ("models", "a few minutes")
    typical_seconds = _TYPICAL_BUILD_SECONDS * (len(targets) + 1) / 2
    worked, output = run_watched(
        [make, "-C", tools.cmdstan.as_posix(), *options, *(target.as_posix() for target in targets)],
        tools.environment,
        lambda seconds: progress(
            f"Building the {what} for this computer (once, {wait})", min(seconds / typical_seconds, 0.95)
        ),
    )
    if not worked:
        ending = "\n".join(line[:300] for line in output.splitlines()[-8:])
        raise SetupError(f"The Stan program could not be built. The compiler ended with:\n{ending}")
