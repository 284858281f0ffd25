"""A performance as a video file."""

from collections.abc import Collection
from pathlib import Path

import av

from core.synthetic.performance import FRAME_RATE, perform
from core.synthetic.person import Person


def write_clip(
    path: Path, person: Person, frames: int, seed: int, *, size: int = 320, aus: Collection[int] | None = None
) -> list[str]:
    """Write an H.264 MP4 and return each frame's true score."""
    if frames < 1 or size % 2:
        raise ValueError(f"A clip needs at least one frame and an even size, not {frames} frames of size {size}.")
    scores = []
    with av.open(str(path), "w", format="mp4") as container:
        # A study knows its media by their hash, and x264's bytes vary with its threads and, left to use its
        # processor-specific arithmetic, from run to run.
        repeatable = {"threads": "1", "x264-params": "cpu-independent=1"}
        options = {"crf": "17", "preset": "veryfast", "g": str(2 * FRAME_RATE), **repeatable}
        stream = container.add_stream("libx264", FRAME_RATE, options, width=size, height=size, pix_fmt="yuv420p")
        for picture, score in perform(person, frames, seed, size=size, aus=aus):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
            scores.append(score)
        container.mux(stream.encode())
    return scores
