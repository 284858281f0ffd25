"""What a face does in a clip: rests, events with onset, apex and offset, and blinks, as one score a frame."""

from collections.abc import Collection, Iterator

import numpy as np

from core.errors import InputError
from core.synthetic.effort import DRAWN_AUS

_BLINK = 45
_BLINKS_A_FRAME = 0.025
_INTENSITIES = "ABCDE"

# fmt: off
_EVENTS = (
    "1", "2", "L2", "R2", "4", "5", "7", "9", "10", "L10", "11", "12", "L12", "R12", "14", "L14", "R14", "15", "17",
    "20", "23", "24", "25", "1+2", "1+4", "4+7", "6+7", "15+17", "17+24", "14+24", "16+25", "22+25", "25+26", "25+27",
    "6+12", "6+12+25", "12+25", "6+7+12+25+26",  # happiness
    "1+4+15", "1+4+11", "1+4+15+17", "11+17", "6+15",  # sadness
    "1+2+5", "1+2+5+25+26", "1+2+5+25+27",  # surprise
    "1+2+4+5+20+25", "5+20+25+26",  # fear
    "4+5+7+23", "4+5+7+24", "4+7+17+23", "4+10+22+25",  # anger
    "9+17", "9+16+25", "10+17", "10+16+25+26",  # disgust
)
# fmt: on

_Event = dict[int, str]  # each AU's prefix


def write_script(frames: int, rng: np.random.Generator, aus: Collection[int] | None = None) -> list[str]:
    """Canonical scores, starting at rest, that use only `aus`."""
    allowed = DRAWN_AUS if aus is None else frozenset(aus)
    if not allowed <= DRAWN_AUS:
        raise InputError(f"A synthetic face cannot show AUs {sorted(allowed - DRAWN_AUS)}: use {sorted(DRAWN_AUS)}.")
    timeline: list[dict[int, str]] = [{} for _ in range(frames)]
    start = int(rng.integers(2, 5))
    for event in _deal(allowed - {_BLINK}, rng):
        if start >= frames:
            break
        course = _course(event, rng)
        for frame, tokens in zip(timeline[start:], course, strict=False):
            frame.update(tokens)
        start += 2 * len(course) + int(rng.integers(0, 5))
    if _BLINK in allowed:
        for frame in timeline[1:]:
            # FACS does not allow a blink with raised lids.
            if rng.random() < _BLINKS_A_FRAME and 5 not in frame:
                frame[_BLINK] = str(_BLINK)
    return ["+".join(frame[au] for au in sorted(frame)) or "0" for frame in timeline]


def _deal(aus: frozenset[int], rng: np.random.Generator) -> Iterator[_Event]:
    """Events without end, each with an AU not yet shown, so that a short clip shows as many as it can."""
    events = [{int(token.lstrip("LR")): token.rstrip("0123456789") for token in text.split("+")} for text in _EVENTS]
    events = [event for event in events if event.keys() <= aus]
    while aus:
        shown: set[int] = set()
        for au in rng.permutation(sorted(aus)).tolist():
            if au not in shown:
                choices = [event for event in events if au in event] or [{au: ""}]
                event = choices[rng.integers(len(choices))]
                shown.update(event)
                yield event


def _course(event: _Event, rng: np.random.Generator) -> list[dict[int, str]]:
    """Each frame's tokens by AU, from onset to offset."""
    peak = rng.choice([3, 4, 5], p=[0.4, 0.4, 0.2])
    peaks = {au: peak - rng.integers(2) * (peak > 3) for au in event}
    if 7 in peaks:
        peaks[7] = min(peaks[7], 4)  # 7E all but shuts the eye, and FACS does not allow it with 5
    shares = [0.55, *[1.0] * rng.integers(3, 6), *([0.7, 0.35] if rng.random() < 0.5 else [0.55])]
    return [
        {au: f"{prefix}{au}{_INTENSITIES[round(share * peaks[au]) - 1]}" for au, prefix in event.items()}
        for share in shares
    ]
