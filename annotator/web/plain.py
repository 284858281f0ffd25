"""Widgets for text that a user wrote or named.

Streamlit reads nearly every label and message as Markdown, and no escaping turns all of it off: links, emoji and arrows
are made after the escapes are gone. So such text is shown through these functions, ``st.text`` or a table, and never
otherwise.
"""

import html
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import streamlit as st

from core.errors import InputError


def title(text: str) -> None:
    st.html(f'<h1 class="plain title">{html.escape(text)}</h1>', width="content")


def line(text: str, look: Literal["name", "aside"]) -> None:
    st.html(f'<p class="plain {look}">{html.escape(text)}</p>')


def notice(text: str, tone: Literal["error", "warning", "success"]) -> None:
    role = "alert" if tone == "error" else "status"
    st.html(f'<p class="plain notice {tone}" role="{role}">{html.escape(text)}</p>')


@contextmanager
def refusals() -> Iterator[None]:
    """Show a refusal of the user's input, or of a folder they chose, in place; the rest of the page still runs."""
    try:
        yield
    except InputError as error:
        notice(str(error), "error")
    except OSError as error:
        notice(f"{error.filename or 'A file'} could not be used: {error.strerror or error}.", "error")
