"""A score, and what it says and leaves unsaid about each AU."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.errors import InputError
from core.facs.codebook import INTENSITIES, Action, Codebook


@dataclass(frozen=True, slots=True, init=False)
class Score:
    """The actions seen on one face at one moment. With none it is the neutral score, written 0."""

    actions: tuple[Action, ...]

    def __init__(self, actions: Iterable[Action] = ()) -> None:
        object.__setattr__(self, "actions", tuple(sorted(actions)))

    def __str__(self) -> str:
        return "+".join(map(str, self.actions)) or "0"

    @property
    def numbers(self) -> frozenset[int]:
        return frozenset(action.number for action in self.actions)

    def mirrored(self, codebook: Codebook) -> "Score":
        """The score of the same picture flipped left to right."""
        return Score(
            Action(
                codebook.mirror_codes.get(action.number, action.number),
                codebook.mirror_prefixes.get(action.prefix, action.prefix),
                action.intensity,
            )
            for action in self.actions
        )


def presence(score: Score, coded_aus: Iterable[int], codebook: Codebook, *, threshold: str = "A") -> dict[int, bool]:
    """Whether each known AU is present. An AU that is not a key is unknown, and must never count as absent.

    Absent means looked for, visible and not scored. An AU scored below the threshold intensity is unknown, and one
    scored although hidden or outside `coded_aus` is present.
    """
    if threshold not in INTENSITIES:
        raise InputError(f'"{threshold}" is not an intensity; set the threshold to a letter from A to E.')
    scored = [codebook[number] for number in score.numbers]
    absent = set() if any(code.hides_all for code in scored) else set(coded_aus)
    absent = absent.difference(score.numbers, *(code.hides for code in scored))
    present = {
        action.number
        for action in score.actions
        if action.reaches(threshold) and not codebook[action.number].visibility
    }
    return {number: number in present for number in sorted(absent | present)}
