"""A running job, as pages show it."""

import streamlit as st

from annotator.jobs import Job, JobState


@st.fragment(run_every=0.5)
def follow(job: Job) -> None:
    """A live progress bar that reruns the whole page when the job ends."""
    state = job.state
    if state is None or state.phase != "running":
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap="xsmall"):
            counts = f": {state.done:,} of {state.total:,}" if state.total else "…"
            st.text(state.stage[:1].upper() + state.stage[1:] + counts)
            st.progress(min(state.done / state.total, 1.0) if state.total else 0.0)
        st.button("Stop", on_click=job.stop)


@st.fragment(run_every=1)
def rerun_after(job: Job, seen: JobState | None) -> None:
    """Rerun the page once the worker has ended a run that it had not ended when the page last looked."""
    state = job.state
    if state and state.phase != "running" and state != seen:
        st.rerun()
