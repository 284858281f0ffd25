"""From a FACS score to how hard each action works on each side of the face."""

from collections import defaultdict
from dataclasses import dataclass

from core.errors import InputError
from core.facs import Codebook, parse_score

LEFT, RIGHT = 1, -1  # the sign of x on that side: the subject's left is the picture's right
SIDES = (LEFT, RIGHT)

_SIDED_AUS = frozenset({1, 2, 4, 5, 6, 7, 9, 10, 11, 12, 14, 15, 20})
DRAWN_AUS = _SIDED_AUS | {16, 17, 22, 23, 24, 25, 26, 27, 45}

_STRENGTH = {"A": 0.25, "B": 0.48, "C": 0.7, "D": 0.86, "E": 1.0}


@dataclass(frozen=True)
class Effort:
    """Strength from 0 to 1, by side and then by AU. An AU at rest reads 0."""

    on: dict[int, dict[int, float]]

    @classmethod
    def of(cls, score: str) -> "Effort":
        """An action with no intensity is drawn at C."""
        on: dict[int, dict[int, float]] = {side: defaultdict(float) for side in SIDES}
        for action in parse_score(score, Codebook.load()).actions:
            sides = {"": SIDES, "L": (LEFT,), "R": (RIGHT,)}.get(action.prefix)
            if sides is None or action.number not in (DRAWN_AUS if sides == SIDES else _SIDED_AUS):
                raise InputError(
                    f"A synthetic face cannot show {action}: "
                    f"use AUs {sorted(DRAWN_AUS)}, with L or R only on {sorted(_SIDED_AUS)}."
                )
            for side in sides:
                on[side][action.number] = _STRENGTH[action.intensity or "C"]
        return cls(on)

    def __getitem__(self, au: int) -> float:
        """The mean of the two sides."""
        return (self.on[LEFT][au] + self.on[RIGHT][au]) / 2

    def active(self) -> list[tuple[int, int, float]]:
        """AU, side and strength of all that moves."""
        return [(au, side, strength) for side in SIDES for au, strength in self.on[side].items() if strength]

    @property
    def jaw_drop(self) -> float:
        """Millimetres between the teeth."""
        return 12 * self[26] + (11 + 15 * self[27] if self[27] else 0)
