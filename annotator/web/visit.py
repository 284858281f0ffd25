"""One run of one page: the study that the tab is on, and the ways to the other pages."""

from typing import NoReturn

import streamlit as st

from annotator.web import plain
from annotator.web.library import Library, OpenStudy


class Visit:
    opened: OpenStudy
    """Set whenever ``has_study``, which every page but the home page can take for granted."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.pages: dict[str, st.Page] = {}
        self.has_study = False

    def resume(self) -> None:
        """Find the tab's study. Only the address survives a restart, and only the session a change of page."""
        if key := st.query_params.get("study") or st.session_state.get("study"):
            self.opened = self.library.find(key)
            self.has_study = True
            st.session_state["study"] = key
            if "study" not in st.query_params:
                st.query_params["study"] = key

    def go(self, address: str, opened: OpenStudy | None = None) -> NoReturn:
        st.switch_page(self.pages[address], query_params={"study": (opened or self.opened).key})

    def heading(self, page: str | None = None) -> None:
        """The page's name and the study's, with a mark if its faces are not real."""
        with st.container(horizontal=True, vertical_alignment="center"):
            plain.title(*filter(None, (page, self.opened.study.name)))
            if self.opened.study.synthetic:
                st.badge("Synthetic faces", color="violet")

    def invite(self, text: str, button: str, address: str) -> None:
        """In place of what a page cannot show yet: why, and the way to the page that puts it right."""
        with st.container(border=True, horizontal_alignment="center", key="invitation"):
            st.markdown(text, text_alignment="center")
            if st.button(button, type="primary"):
                self.go(address)
