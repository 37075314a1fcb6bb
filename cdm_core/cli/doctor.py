"""`cdm doctor`."""

import argparse
import platform
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cdm_core.errors import SetupError

_ROOM_NEEDED = 2**30


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits with status 1 if something needs mending."


def _findings() -> Iterator[tuple[str, str]]:
    """Each fact, with its cure or an empty one."""
    from cdm_core.engine import build, toolchain
    from cdm_core.engine.cache import CACHE_SETTING, cache_folder

    yield f"Python {platform.python_version()} on {platform.system()} {platform.machine()}", ""
    for name, folder, setting in (
        ("Cache", cache_folder(), CACHE_SETTING),
        ("Temporary files", Path(tempfile.gettempdir()), "TMPDIR"),
    ):
        free = shutil.disk_usage(folder).free
        cure = f"Make room, or set {setting} to another folder." if free < _ROOM_NEEDED else ""
        yield f"{name}: {folder} ({free / 2**30:.1f} GB free)", cure
    if own := toolchain.own_cmdstan():
        yield f"CmdStan: your own, in {own}", ""
    elif toolchain.is_fetched():
        yield (f"CmdStan {toolchain.CMDSTAN_VERSION}, building with {toolchain.processor_flags() or 'stock flags'}", "")
    else:
        yield "CmdStan: not fetched", f"Run cdm setup with a network, or set {toolchain.CMDSTAN_SETTING}."
    for program in build.programs():
        if build.is_built(program):
            yield f"Stan program {program}: built, and starts", ""
        else:
            yield (f"Stan program {program}: not built, or damaged", "Run cdm setup, or let the next fit build it.")


def run(args: argparse.Namespace) -> int:
    healthy = True
    try:
        for fact, cure in _findings():
            print(f"[mend] {fact}. {cure}" if cure else f"[ ok ] {fact}")
            healthy &= not cure
    except SetupError as error:
        print(f"[mend] {error}")
        return 1
    return 0 if healthy else 1
