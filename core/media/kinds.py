"""What counts as a video or a photograph, and how large one may be."""

import numpy as np
from numpy.typing import NDArray

from core.errors import InputError

Picture = NDArray[np.uint8]
"""Height x width x RGB, upright and contiguous."""

PHOTO_SUFFIXES = frozenset(".bmp .heic .heif .jfif .jpeg .jpg .pgm .png .ppm .tif .tiff .webp".split())  # noqa: SIM905
VIDEO_SUFFIXES = frozenset(
    ".3gp .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .webm .wmv".split()  # noqa: SIM905
)
MAX_PIXELS = 80_000_000


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(
            f"it is {width} x {height} pixels, past the limit of {MAX_PIXELS // 10**6} megapixels; save a smaller copy"
        )
