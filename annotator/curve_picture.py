"""A simulation's learning curves as a picture."""

from pathlib import Path

import altair as alt
import pandas as pd

from core.files import publishing

_MEASURES = {"mean_ap": "Mean AP over AUs", "mean_f1": "Mean F1 over AUs", "expression_macro_f1": "Expression macro F1"}


def draw_curves(curves: pd.DataFrame, path: Path) -> None:
    """Write a PNG with a panel for each measure that the truth allows."""
    panels = []
    for measure, title in _MEASURES.items():
        if curves[measure].notna().any():
            summary = curves.groupby(["strategy", "labels"])[measure].agg(["mean", "min", "max"]).reset_index()
            base = alt.Chart(summary, width=320, height=280, title=title).encode(
                alt.X("labels:Q", title="Training labels"), alt.Color("strategy:N", title=None)
            )
            spread = base.mark_area(opacity=0.2).encode(alt.Y("min:Q", title=None).scale(zero=False), alt.Y2("max:Q"))
            panels.append(spread + base.mark_line(point=len(summary) < 12).encode(alt.Y("mean:Q")))
    note = (
        f"Mean and range of {curves['seed'].nunique()} seeds, on {curves['held_out_frames'].iloc[0]:,} held-out faces"
    )
    chart = alt.hconcat(*panels, title=alt.Title("Learning curves", subtitle=note, anchor="start"))
    with publishing(path) as draft:
        chart.save(draft, format="png", scale_factor=2)
