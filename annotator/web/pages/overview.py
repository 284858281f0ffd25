"""A study at a glance, and the way into coding it."""

from textwrap import shorten

import streamlit as st

from annotator.status import Status
from annotator.web import plain
from annotator.web.pages.progress.steering import finding_notice
from annotator.web.visit import Visit
from annotator.web.waiting import follow, rerun_after


def show(visit: Visit) -> None:
    opened = visit.opened
    status = opened.study.status()
    with st.container(gap="xsmall"):
        visit.heading()
        plain.line(str(opened.study.path), "aside")
    if opened.adding.running:
        follow(opened.adding)
    if not status.faces:
        visit.invite("This study has no faces yet. It begins with videos or photographs.", "Add media", "media")
        _scheme(visit, status)
        return
    finding_notice(opened)
    counts = {"Files": status.media, "Subjects": status.subjects, "Faces": status.faces, "Labels": status.labels}
    plain.tiles(*((name, f"{count:,}", "") for name, count in (counts | {"Rounds finished": status.rounds}).items()))
    left, right = st.columns(2, border=True)
    with left, plain.refusals():
        _coding(visit, status)
    with right:
        _model(visit, status)
    _scheme(visit, status)


def _coding(visit: Visit, status: Status) -> None:
    profile = visit.library.profile
    st.subheader("Coding", anchor=False)
    with st.form("coder", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Coder", profile.coder, help="Each label records who gave it.")
        started = st.form_submit_button("Go on coding" if status.labels else "Start coding", type="primary")
    if status.held_out_subjects:
        names = shorten(", ".join(status.held_out_subjects), 200, placeholder=" …")
        plain.line(f"Subjects held out to measure the model ({len(status.held_out_subjects):,}): {names}", "aside")
    elif status.held_out_stretches:
        plain.line(f"Stretches or pictures held out to measure the model: {status.held_out_stretches:,}.", "aside")
    if started:
        profile.coder = name
        visit.go("code")


def _model(visit: Visit, status: Status) -> None:
    opened = visit.opened
    # In this order, a model that is finished meanwhile is either shown or waited for.
    worker = opened.rounds.state
    # Not while media are coming in: the first round fixes who is held out, which is best chosen among everyone.
    updating = not opened.adding.running and opened.keep_rounds_ready()
    model = opened.study.status().model
    problem = worker.problem if updating and worker else None
    with st.container(horizontal=True, vertical_alignment="center", key="model"):
        st.subheader(f"Model {model.version}" if model else "No model yet", anchor=False, width="content")
        if updating and not problem:
            st.badge("Updating", icon=":material/sync:", color="gray")
    if model is None:
        st.write("The SVMs train by themselves as soon as the first round is coded.")
    else:
        learned = (
            [f"{len(model.learned)} of {len(status.scheme)} AUs"] if model.learned or not model.expressions else []
        )
        learned += [f"{len(model.expressions)} expressions"] if model.expressions else []
        st.write(
            f"SVMs trained on {model.labels:,} labels, for {' and '.join(learned)}. They retrain after each round."
        )
        st.page_link(visit.pages["progress"], label="See how well they do", icon=":material/monitoring:")
    if problem:
        plain.notice(f"The next round could not be prepared. {problem}", "error")
    if updating:
        rerun_after(opened.rounds, worker)


def _scheme(visit: Visit, status: Status) -> None:
    codebook, learned = visit.opened.study.codebook, status.model.learned if status.model else []
    st.subheader("Scheme", anchor=False)
    plain.chips((str(au), codebook[au].name, au in learned) for au in status.scheme)
    if learned:
        st.caption("The model has learned the tinted codes. It learns one once it has seen it both present and absent.")
