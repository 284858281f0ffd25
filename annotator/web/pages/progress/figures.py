"""The table of quality with its intervals, and the learning curves."""

from html import escape
from typing import Any

import streamlit as st

from core.metrics import LEAST_POSITIVES

Target = dict[str, Any]
"""A `TargetProgress`, as JSON."""

_COLOURS = {"AP": "#0d9488", "F1": "#e08a00"}
_CURVES_ACROSS = 4


def targets(shown: list[Target], kind: str) -> None:
    table, curves = st.tabs(["Figures", "Learning curves"])
    with table:
        columns = (kind, "Positives found", "Held-out positives", "Average precision (AP)", "F1")
        head = "".join(f'<th scope="col">{name}</th>' for name in columns)
        st.html(
            f'<table class="targets"><thead><tr>{head}</tr></thead><tbody>{"".join(map(_row, shown))}</tbody></table>'
        )
        st.caption(f"Bars run from 0 to 1 and show 95% intervals. A figure needs {LEAST_POSITIVES} held-out positives.")
    with curves:
        _curves([target for target in shown if target["curve"]])


def _row(target: Target) -> str:
    if target["ap"]:
        quality = _estimate(target["ap"], "AP") + _estimate(target["f1"], "F1")
    else:
        quality = f'<td colspan="2" class="why">{"too few positives" if target["learned"] else "not learned yet"}</td>'
    name = f'<th scope="row">{escape(target["name"])} <span>{escape(target["description"])}</span></th>'
    return f"<tr>{name}<td>{target['positives']:,}</td><td>{target['held_out_positives']:,}</td>{quality}</tr>"


def _estimate(estimate: dict[str, float], measure: str) -> str:
    value, low, high = (estimate[part] for part in ("value", "low", "high"))
    place = f"--value: {value:.1%}; --low: {low:.1%}; --high: {high:.1%}; --tone: {_COLOURS[measure]}"
    numbers = f"<b>{value:.2f}</b> <span>{low:.2f} to {high:.2f}</span>"
    return f'<td><div class="estimate"><i style="{place}"></i>{numbers}</div></td>'


def _curves(measured: list[Target]) -> None:
    if not measured:
        st.caption(f"A curve appears once there are {LEAST_POSITIVES} held-out positives to measure it on.")
        return
    key = " and ".join(f'<b style="color: {colour}">{measure}</b>' for measure, colour in _COLOURS.items())
    st.html(f'<p class="plain aside">{key} against the number of training labels, all on today\'s held-out labels.</p>')
    for start in range(0, len(measured), _CURVES_ACROSS):
        for column, target in zip(st.columns(_CURVES_ACROSS), measured[start:], strict=False):
            column.vega_lite_chart(_curve(target), height=190)


def _curve(target: Target) -> dict[str, Any]:
    """As plain Vega-Lite: Altair would spend the server's time on validating each of two dozen charts."""
    points = [
        {"Labels": labels, "Measure": measure, "Value": value}
        for labels, *values in target["curve"]
        for measure, value in zip(_COLOURS, values, strict=True)
    ]
    colours = {"domain": list(_COLOURS), "range": list(_COLOURS.values())}
    return {
        "title": {"text": f"{target['name']} {target['description']}", "fontSize": 13, "offset": 8},
        "data": {"values": points},
        "mark": {"type": "line", "point": {"size": 24}, "strokeWidth": 2},
        "encoding": {
            "x": {
                "field": "Labels",
                "type": "quantitative",
                "axis": {"title": None, "tickCount": 4},
                "scale": {"zero": True},
            },
            "y": {
                "field": "Value",
                "type": "quantitative",
                "axis": {"title": None, "values": [0, 0.5, 1]},
                "scale": {"domain": [0, 1]},
            },
            "color": {"field": "Measure", "scale": colours, "legend": None},
            "strokeDash": {"field": "Measure", "scale": {"range": [[1, 0], [4, 4]]}, "legend": None},
            "tooltip": [{"field": "Labels"}, {"field": "Measure"}, {"field": "Value", "format": ".2f"}],
        },
    }
