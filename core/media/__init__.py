"""Videos and photographs as numbered, upright RGB pictures."""

from pathlib import Path

from core.media.kinds import PHOTO_SUFFIXES, Picture
from core.media.photo import Photo
from core.media.video import Video

__all__ = ["Photo", "Picture", "Video", "open_media"]


def open_media(path: Path) -> Photo | Video:
    return Photo(path) if path.suffix.lower() in PHOTO_SUFFIXES else Video.index(path)
