"""A photograph, read as a video of one frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from core.errors import InputError
from core.media.kinds import Picture, check_size

register_heif_opener()


@dataclass(frozen=True)
class Photo:
    path: Path

    @property
    def times(self) -> NDArray[np.float64]:
        return np.zeros(1)

    def read(self, frames: Sequence[int]) -> Iterator[tuple[int, Picture]]:
        if 0 in frames:
            yield 0, self._picture()

    def _picture(self) -> Picture:
        try:
            with Image.open(self.path) as stored:
                check_size(*stored.size)
                upright = ImageOps.exif_transpose(stored)
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise InputError(f"it cannot be read as a picture ({error}); save it again as JPEG or PNG") from error
        if upright.mode.startswith("I"):
            # Pillow clips 16-bit grey at 255, and cameras often fill only 10 or 12 of the bits.
            levels = np.asarray(upright)
            upright = Image.fromarray((levels >> max(int(levels.max()).bit_length() - 8, 0)).astype(np.uint8))
        return np.asarray(upright.convert("RGB"))
