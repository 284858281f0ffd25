"""The web app: a guarded Streamlit server, its pages, and the coding screen."""
