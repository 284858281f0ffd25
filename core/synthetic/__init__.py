"""Drawn faces that move through known action units, for the practice study and the tests."""

from core.synthetic.clip import write_clip
from core.synthetic.effort import DRAWN_AUS
from core.synthetic.painting import draw_face
from core.synthetic.performance import perform
from core.synthetic.person import Person

__all__ = ["DRAWN_AUS", "Person", "draw_face", "perform", "write_clip"]
