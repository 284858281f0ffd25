"""MAFE's heat maps and view weights, as pages show them."""

from collections.abc import Sequence

import streamlit as st

from annotator.mafe.versions import Look
from annotator.web import plain

_ACROSS = 3


def show_looks(looks: Sequence[Look]) -> None:
    st.caption(
        "Warm colours mark the evidence for the target. The weights say how far MAFE trusts the whole face and each "
        "quarter, with left and right as in the picture."
    )
    for start in range(0, len(looks), _ACROSS):
        for column, look in zip(st.columns(_ACROSS), looks[start : start + _ACROSS], strict=False):
            with column, st.container(gap=None):
                st.image(look.picture, width="stretch")
                plain.line(f"{look.target} in {look.file}, frame {look.frame}", "name")
                plain.line(" · ".join(f"{view} {weight:.2f}" for view, weight in look.view_weights.items()), "aside")
