"""Choosing a file or folder on this computer. An upload would copy the media, which should stay where they are."""

import os
from collections.abc import Collection
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pandas as pd
import streamlit as st

from annotator.web import plain
from core.errors import InputError

MAX_LISTED = 2000


def typed_path(text: str) -> Path:
    """A path as people paste it: perhaps in quotes, with a ~, or as a file address."""
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        text = text[1:-1]
    if not text:
        raise InputError("No path was given; type or paste one, or choose it with Browse.")
    if text.startswith("file:///"):
        text = url2pathname(urlsplit(text).path)
    path = Path(os.path.expanduser(text))  # noqa: PTH111 - Path.expanduser raises for an unknown user
    if not path.is_absolute():
        raise InputError(f"{text} is not a full path; give the whole of it, such as {Path.home() / 'Videos'}.")
    return path


def path_field(label: str, key: str, *, default: str = "", suffixes: Collection[str] = ()) -> str:
    """A text field with a folder browser that fills it in. Files with these suffixes can be chosen too."""
    st.session_state.setdefault(key, default)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input(label, key=key, placeholder="Type or paste a full path")
        browsing = st.toggle("Browse", key=f"{key}-browsing", width="content")
    if browsing:
        _browser(key, _nearest_folder(text), suffixes)
    return text


def listing(folder: Path, suffixes: Collection[str]) -> list[tuple[str, bool]]:
    """The name of each visible entry and whether it is a folder, folders first."""
    with os.scandir(folder) as entries:
        found = [(entry.name, entry.is_dir()) for entry in entries if not entry.name.startswith(".")]
    wanted = [(name, is_folder) for name, is_folder in found if is_folder or Path(name).suffix.lower() in suffixes]
    return sorted(wanted, key=lambda entry: (not entry[1], entry[0].casefold()))


def _nearest_folder(text: str) -> Path:
    try:
        path = typed_path(text)
        return next(folder for folder in (path, *path.parents, Path.home()) if folder.is_dir())
    except (InputError, OSError):
        return Path.home()


def _browser(key: str, folder: Path, suffixes: Collection[str]) -> None:
    def choose(path: Path) -> None:
        st.session_state[key] = str(path)

    with st.container(border=True), plain.refusals():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Up", f"{key}-up", icon=":material/arrow_upward:", on_click=choose, args=(folder.parent,))
            st.button("Home folder", f"{key}-home", icon=":material/home:", on_click=choose, args=(Path.home(),))
            plain.line(str(folder), "aside")
        entries = listing(folder, suffixes)
        if not entries:
            st.caption("This folder holds no other folders, and no files that could be chosen.")
            return
        table = f"{key}-table-{folder}"

        def choose_clicked() -> None:
            for row, _ in st.session_state[table].selection.cells:
                choose(folder / entries[row][0])

        st.dataframe(
            pd.DataFrame(
                {"Click one to choose it": [name + os.sep * is_folder for name, is_folder in entries[:MAX_LISTED]]}
            ),
            key=table,
            on_select=choose_clicked,
            selection_mode="single-cell",
            hide_index=True,
            height=min(len(entries), 7) * 35 + 38,
        )
        if len(entries) > MAX_LISTED:
            st.caption(f"The first {MAX_LISTED:,} of {len(entries):,} are listed.")
