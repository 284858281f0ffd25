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

register_heif_opener(decode_threads=1)

# Pillow goes by content, not by name, and would hand some other formats to outside programs.
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "HEIF", "AVIF", "BMP", "PPM", "GIF")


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
            with Image.open(self.path, formats=_FORMATS) as stored:
                check_size(*stored.size)
                # A camera's JPEG or HEIC holds previews and depth maps beside the photograph.
                if stored.format not in ("MPO", "HEIF") and (count := getattr(stored, "n_frames", 1)) > 1:
                    raise InputError(f"it holds {count} pictures; save each as its own file, or all as a video")
                upright = ImageOps.exif_transpose(stored)
        except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, Image.DecompressionBombError) as error:
            raise InputError(f"it cannot be read as a picture ({error}); save it again as JPEG or PNG") from error
        return np.asarray(_as_rgb(upright))


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow clips deep grey at 255. Cameras often fill only 10 or 12 of 16 bits, and floats often stop at 1.
        levels = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(0)
        white = 2 ** max(int(np.ceil(levels.max())).bit_length(), 1 if image.mode == "F" else 8) - 1
        image = Image.fromarray((levels * (255 / white)).round().astype(np.uint8))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
