"""Puts users' text, charts and tables on the page. User text reaches Markdown only through `plain`."""

import logging
import re
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from cdm_core.data import Source
from cdm_core.errors import CdmError
from cdm_core.plots import theme
from cdm_core.reports.files import table_bytes

# Escaping does not stop arrows, dashes, emoji codes or bare links. A zero-width space does.
_CONVERTED = re.compile(r"(?<=[-<>~])(?=[->=])|(?<=:)(?=[/\w+-])|(?<=www)(?=\.)|(?<=@)", re.IGNORECASE)
_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
_MOST_ROWS_SHOWN = 5000
_DOWNLOAD_SECONDS = 30

# Streamlit would log a warning for every download that `_held` keeps from outside a script's thread.
logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context").disabled = True


def plain(text: object) -> str:
    """Text that Markdown displays as it stands."""
    return _PUNCTUATION.sub(r"\\\1", _CONVERTED.sub("\u200b", " ".join(str(text).split())))


def error(message: object) -> None:
    st.error(plain(message), icon=":material/error:")


@contextmanager
def explaining() -> Iterator[None]:
    """Shows a refusal as a message, and carries on with the rest of the page."""
    try:
        yield
    except CdmError as refusal:
        error(refusal)


def chart(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, key=key, config=theme.CONFIG)


def download(label: str, file_name: str, content: Callable[[], bytes], **options: Any) -> None:
    """`content` runs on the click, in another thread, where the workspace cannot be looked up."""
    options = {"key": f"download {file_name}", "icon": ":material/download:"} | options
    mime = options.pop("mime", "application/octet-stream")
    st.download_button(label, lambda: _held(content(), mime, file_name), file_name, mime, on_click="ignore", **options)


def _held(content: bytes, mime: str, file_name: str) -> bytes:
    """Keeps a download on the server until the browser has had time to fetch it.

    Streamlit alone drops it after two script runs by anyone, and progress polls make those within moments.
    """
    hold = partial(runtime.get_instance().media_file_mgr.add, mimetype=mime, coordinates=secrets.token_hex(8))
    hold(content, file_name=file_name, is_for_static_download=True)
    release = threading.Timer(_DOWNLOAD_SECONDS, hold, [b""])
    release.daemon = True
    release.start()
    return content


def download_table(label: str, name: str, frame: Callable[[], pd.DataFrame], **options: Any) -> None:
    download(label, f"{name}.csv", lambda: table_bytes(frame()), mime="text/csv", **options)


def grid(frame: pd.DataFrame, decimals: int = 3, **options: Any) -> None:
    """A table whose columns may share names, and which may be very long."""
    shown = frame.head(_MOST_ROWS_SHOWN).set_axis([str(n) for n in range(frame.shape[1])], axis=1)
    columns = {
        position: st.column_config.NumberColumn(str(name), format=f"%.{0 if name == 'ess_bulk' else decimals}f")
        if shown[position].dtype.kind == "f"
        else st.column_config.Column(str(name))
        for position, name in zip(shown.columns, frame.columns, strict=True)
    }
    st.dataframe(shown, hide_index=True, column_config=columns, placeholder="", **options)
    if len(frame) > len(shown):
        st.caption(f"The first {len(shown):,} of {len(frame):,} rows. The download has them all.")


def table(frame: pd.DataFrame, name: str, decimals: int = 3, **options: Any) -> None:
    grid(frame, decimals, **options)
    download_table(f"{name}.csv".replace("_", r"\_"), name, lambda: frame, type="tertiary", key=f"table {name}")


def receive_files(label: str, name: str, take: Callable[[list[Source]], None], many: bool = False) -> None:
    """An uploader that hands its files over and empties, because Streamlit drops them on a change of page."""
    turn = st.session_state.get(f"{name} turn", 0)
    given = st.file_uploader(label, key=f"{name}_upload_{turn}", accept_multiple_files=many)
    if given:
        with explaining():
            files = given if isinstance(given, list) else [given]
            take([Source(file.name, file.getvalue()) for file in files])
            release_uploads(files)
            st.session_state[f"{name} turn"] = turn + 1
            st.rerun()


def release_uploads(files: Sequence[UploadedFile]) -> None:
    """Streamlit would keep its own copy for as long as the session, even past “Clear everything”."""
    context: Any = get_script_run_ctx()
    for file in files:
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def kept_file(name: str, remove: Callable[[], None], key: str = "") -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/description: **{plain(name)}**")
        st.button("Remove", key=f"remove {key} {name}", on_click=remove, type="tertiary", icon=":material/close:")


def lazy_tabs(key: str, panels: dict[str, Callable[[], None]]) -> None:
    """Only the open tab is worked out."""
    for tab, panel in zip(st.tabs(list(panels), key=key, on_change="rerun"), panels.values(), strict=True):
        if tab.open:
            with tab, explaining():
                panel()
