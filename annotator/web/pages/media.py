"""Add videos and photographs to a study."""

from typing import Any

import streamlit as st

from annotator.jobs import JobState
from annotator.web import plain
from annotator.web.paths import path_field, typed_path
from annotator.web.visit import Visit
from annotator.web.waiting import follow
from core.errors import InputError
from core.media.kinds import PHOTO_SUFFIXES, VIDEO_SUFFIXES

_SUBJECTS = {
    "default": "Each video is a different person; photographs have no subject",
    "file": "Each file is a different person",
    "folder": "Each folder is one person",
    "named": "All of it is one person",
}


def show(visit: Visit) -> None:
    visit.heading("Add media")
    job = visit.opened.adding
    state = job.state
    if state and state.phase == "running":
        follow(job)
        st.caption("You can leave this page; the work goes on while Annotator is running.")
        return
    if state:
        _outcome(visit, state)
    with st.container(border=True), plain.refusals():
        _form(visit)


def _form(visit: Visit) -> None:
    text = path_field("A video, a photograph, or a folder of them", "media", suffixes=VIDEO_SUFFIXES | PHOTO_SUFFIXES)
    st.caption("Media stay where they are, and are only read. Adding a file twice changes nothing.")
    left, right = st.columns(2, gap="medium")
    with left:
        who = st.radio("Subjects", list(_SUBJECTS), format_func=_SUBJECTS.__getitem__)
        subject = st.text_input("The subject's name").strip() if who == "named" else None
    with right:
        every = st.number_input("Use one video frame in every", min_value=1, max_value=10_000, width=200)
        cropped = st.checkbox("Each picture is already cropped to one face")
        held_out = st.checkbox("Hold these subjects out of training and rounds")
    if st.button("Add to the study", type="primary"):
        path = typed_path(text)
        if not path.exists():
            raise InputError(f"{path} does not exist; check the path, or choose it with Browse.")
        if subject == "":
            raise InputError("The subject has no name; type one, or choose another option under Subjects.")
        visit.opened.adding.start(
            paths=[str(path)],
            subject=subject,
            subject_from=who if who in ("file", "folder") else None,
            cropped=cropped,
            held_out=held_out,
            every=every,
        )
        st.rerun()


def _outcome(visit: Visit, state: JobState) -> None:
    if state.error:
        plain.notice(state.error, "error")
    elif state.result is None:
        plain.notice("Adding stopped before the end. Add the same media again, and it goes on from there.", "warning")
    else:
        _report(state.result)
    if visit.opened.study.status().faces:
        visit.opened.keep_rounds_ready()
        if st.button("Start coding", type="primary", icon=":material/face:"):
            visit.go("code")


def _report(report: dict[str, Any]) -> None:
    summary = (
        "Files added: {added:,}. Already in the study: {known:,}. Frames read: {frames:,}. Faces found: {faces:,}."
    )
    plain.notice(summary.format_map(report), "success" if report["faces"] or report["known"] else "warning")
    plain.problems("Skipped or incomplete", report["problems"])
