"""The coding screen."""

import streamlit as st

from annotator.web.coding import coding_screen
from annotator.web.visit import Visit


def show(visit: Visit) -> None:
    if visit.opened.study.status().faces:
        coding_screen(visit.opened, visit.library.profile.coder)
        return
    visit.heading()
    st.write("This study has no faces to code yet.")
    if st.button("Add media", type="primary"):
        visit.go("media")
