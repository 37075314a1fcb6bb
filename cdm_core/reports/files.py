"""Writes results so that they are whole or absent, and so that nobody else's file is lost."""

import hashlib
import io
import json
import os
import secrets
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from cdm_core.data import csv_bytes
from cdm_core.errors import InputError

SUMMARY = "summary.json"
_AUTHOR = "cdm-dashboard"


def table_bytes(table: pd.DataFrame) -> bytes:
    return csv_bytes(table.round(6))


def json_bytes(content: Mapping[str, Any]) -> bytes:
    return json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False).encode(errors="replace") + b"\n"


def table_files(tables: Mapping[str, pd.DataFrame]) -> dict[str, bytes]:
    return {f"{name}.csv": table_bytes(table) for name, table in tables.items()}


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@contextmanager
def _explaining(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{place} cannot be written: {error.strerror}. Choose another place.") from error


def write_atomically(files: Mapping[Path, bytes]) -> None:
    """No file is replaced until all of them are safely on the disk."""
    unfinished = {path: path.with_name(f".{secrets.token_hex(6)}.part") for path in files}
    try:
        for path, content in files.items():
            with _explaining(path), unfinished[path].open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for path, part in unfinished.items():
            with _explaining(path):
                part.replace(path)
    finally:
        for part in filter(Path.exists, unfinished.values()):
            part.unlink()


class OutputFolder:
    """A folder of results. Each command's summary lists its files with their hashes, so later runs know them."""

    def __init__(self, path: Path, names: Iterable[str], command: str = "fit") -> None:
        """Refuses at once if files of these names could not be written."""
        self._path, self._summary = path, SUMMARY if command == "fit" else f"{command}_{SUMMARY}"
        with _explaining(path):
            path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path).close()
            self._refuse_others(names)

    def write(self, files: Mapping[str, bytes], summary: Mapping[str, Any]) -> None:
        """Also removes what the same command wrote last time and does not write now."""
        with _explaining(self._path):
            self._refuse_others(files)
            outdated = self._listed_in(self._path / self._summary) - {*files, self._summary}
            record = {**summary, "written_by": _AUTHOR, "files": {name: _hash(files[name]) for name in files}}
            contents = {**files, self._summary: json_bytes(record)}
            write_atomically({self._path / name: content for name, content in contents.items()})
            for name in outdated:
                (self._path / name).unlink()

    def last_summary(self) -> dict[str, Any]:
        """Of the same command's last run here. Empty unless all of that run's files are as it left them."""
        summary = _read_summary(self._path / self._summary)
        return summary if summary and set(summary["files"]) <= self._listed_in(self._path / self._summary) else {}

    def _refuse_others(self, names: Iterable[str]) -> None:
        own = set().union(*map(self._listed_in, self._path.glob(f"*{SUMMARY}")))
        for name in sorted({*names, self._summary} - own):
            if os.path.lexists(self._path / name):
                raise InputError(
                    f"{self._path / name} was not written by cdm, or has been changed since, and would be lost. "
                    "Move it, or choose another folder."
                )

    def _listed_in(self, summary_file: Path) -> set[str]:
        """A summary of ours, and those of its files that are unchanged."""
        if not (summary := _read_summary(summary_file)):
            return set()
        hashes = summary["files"]
        present = (path for path in self._path.iterdir() if path.name in hashes)
        return {summary_file.name} | {path.name for path in present if hash_of(path) == hashes[path.name]}


def _read_summary(path: Path) -> dict[str, Any]:
    """Empty unless it is one of ours."""
    try:
        summary = json.loads(path.read_bytes())
        return summary | {"files": dict(summary["files"])} if summary["written_by"] == _AUTHOR else {}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def hash_of(path: Path) -> str:
    """Empty if there is no such file."""
    return _hash(path.read_bytes()) if path.is_file() else ""


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
