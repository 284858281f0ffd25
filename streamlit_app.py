"""``streamlit run streamlit_app.py`` starts the same guarded app as ``annotator open``."""

import streamlit as st

from annotator.web.server import parts_for_streamlit_run

app = st.App(**parts_for_streamlit_run())
