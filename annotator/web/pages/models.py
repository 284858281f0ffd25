"""Both models: every version, MAFE's training as it goes, which model predicts what, and what MAFE looked at."""

from functools import partial

import altair as alt
import pandas as pd
import streamlit as st

from annotator.mafe.versions import MafeVersion, Models
from annotator.web import plain
from annotator.web.library import OpenStudy
from annotator.web.looks import show_looks
from annotator.web.visit import Visit
from annotator.web.waiting import follow

_WHEN = st.column_config.DatetimeColumn("Trained (UTC)", format="YYYY-MM-DD HH:mm")


def show(visit: Visit) -> None:
    opened = visit.opened
    visit.heading("Models")
    models = opened.study.models()
    if not models.svms and not opened.study.status().labels:
        visit.invite("The first models are trained when the first round ends.", "Start coding", "code")
        return
    opened.keep_rounds_ready()
    opened.keep_mafe_trained()
    svms, mafe = models.svms[0][1] if models.svms else None, next(iter(models.mafe), None)
    plain.tiles(
        (
            "SVMs",
            f"Version {svms.version}" if svms else None,
            f"from {svms.labels:,} labels" if svms else "not trained yet",
        ),
        (
            "MAFE",
            f"Version {mafe.version}" if mafe else None,
            f"from {mafe.labels:,} labels" if mafe else "not trained yet",
        ),
        (
            "MAFE's device",
            mafe.device if mafe else None,
            f"with the {mafe.preset} preset" if mafe else "found when it trains",
        ),
        ("MAFE predicts", f"{len(models.served)}", "targets; the SVMs predict the rest"),
    )
    with st.container(border=True), plain.refusals():
        _training(opened, mafe)
    if mafe:
        _comparison(mafe, models.served)
    if examples := [look for look in models.looks if not look.disputed]:
        st.subheader("What MAFE looks at", anchor=False)
        show_looks(examples)
    _versions(models)


def _training(opened: OpenStudy, latest: MafeVersion | None) -> None:
    st.subheader("MAFE's training", anchor=False)
    state = opened.mafe.state
    if opened.mafe.running:
        follow(opened.mafe)
        _live_losses(opened)
        st.caption("It runs at low priority, so coding can go on. If stopped, it later goes on from its checkpoint.")
        return
    if state and state.error:
        plain.notice(state.error, "error")
    elif state and state.phase == "interrupted":
        plain.notice("Training stopped before the end. It goes on from its checkpoint after the next round.", "info")
    if latest:
        _losses(latest.curve)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Train now", on_click=opened.mafe.start)
        between = opened.study.settings.mafe
        st.toggle("Retrain between rounds", between, on_change=lambda: opened.configure(mafe=not between))


@st.fragment(run_every=3)
def _live_losses(opened: OpenStudy) -> None:
    if curve := opened.study.models().unfinished_curve:
        _losses(curve)


def _losses(curve: list[dict[str, float]]) -> None:
    losses = pd.DataFrame(curve).melt("step", var_name="term", value_name="loss")
    losses["term"] = losses["term"].str.replace("_", " ")
    lines = alt.Chart(losses, height=220).mark_line()
    st.altair_chart(
        lines.encode(alt.X("step:Q", title="Step"), alt.Y("loss:Q", title="Loss"), alt.Color("term:N", title=None))
    )


def _comparison(mafe: MafeVersion, served: list[str]) -> None:
    st.subheader("Which model predicts what", anchor=False)
    if not mafe.comparisons:
        st.write("The SVMs predict everything: no validation subject has labels yet on which to compare the two.")
        return
    st.write(
        f"Compared on {mafe.validation_labels:,} labels of validation subjects, which neither model trained on. MAFE "
        "predicts a target only where it is clearly ahead. These frames were picked for being hard, so the figures "
        "only rank the models; quality is on the Progress page."
    )
    table = pd.DataFrame(mafe.comparisons).drop(columns="wins")
    bar = partial(st.column_config.ProgressColumn, format="%.2f", min_value=0, max_value=1)
    st.dataframe(
        table.assign(served=["MAFE" if target in served else "SVMs" for target in table["target"]]),
        hide_index=True,
        height="content",
        column_config={
            "target": "Target",
            "measure": "Measure",
            "positives": "Examples",
            "incumbent": bar("SVMs"),
            "challenger": bar("MAFE"),
            "served": "Predicted by",
        },
    )


def _versions(models: Models) -> None:
    st.subheader("Every version", anchor=False)
    left, right = st.columns([2, 3])
    left.caption("SVMs")
    svms = [
        {"Version": each.version, "when": when, "Labels": each.labels, "AUs learned": len(each.learned)}
        for when, each in models.svms
    ]
    left.dataframe(svms, column_config={"when": _WHEN})
    right.caption("MAFE")
    networks = [
        {
            "Version": each.version,
            "when": each.created_at,
            "Labels": each.labels,
            "Preset": each.preset,
            "Device": each.device,
            "Start": "warm" if each.warm_start else "pretrained",
            "Won": sum(comparison["wins"] for comparison in each.comparisons),
        }
        for each in models.mafe
    ]
    if networks:
        right.dataframe(networks, column_config={"when": _WHEN})
    else:
        right.write("None yet.")
