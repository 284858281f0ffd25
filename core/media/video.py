"""A video whose frames are numbered by their sorted timestamps, whatever its header claims."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream
from numpy.typing import NDArray

from core.errors import InputError
from core.media.kinds import Picture, check_size

# Naming the containers keeps out playlists, which would have FFmpeg open other files and addresses.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,asf,flv,mxf,ogg"


@dataclass(frozen=True)
class Video:
    path: Path
    timestamps: NDArray[np.int64]
    """One per shown frame, in presentation order."""
    tick: float
    """Seconds per unit of timestamp."""
    keyframes: NDArray[np.int64]
    """The timestamps at which decoding can start, sorted."""
    counted: bool
    """AVI stamps frames in the order stored, not shown, so reordered frames are told apart by counting."""

    @classmethod
    def index(cls, path: Path) -> "Video":
        """Number the frames from the packets alone, without decoding."""
        shown, keyframes = [], []
        with _opened(path) as (container, stream):
            check_size(stream.width, stream.height)
            for packet in _packets(container, stream):
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is None:
                    continue
                if packet.is_keyframe:
                    keyframes.append(stamp)
                if not packet.is_discard:
                    shown.append(stamp)
            if not shown or not keyframes or stream.time_base is None:
                raise InputError("it holds no frames; check that the file was copied whole")
            counted = bool(stream.codec_context.has_b_frames) and shown == sorted(shown)
            return cls(path, np.unique(shown), float(stream.time_base), np.unique(keyframes), counted)

    @property
    def times(self) -> NDArray[np.float64]:
        """Seconds from the first shown frame."""
        return (self.timestamps - self.timestamps[0]) * self.tick

    def read(self, frames: Sequence[int]) -> Iterator[tuple[int, Picture]]:
        """Yield the pictures of the given rising frame numbers, leaving out any that cannot be decoded."""
        with _opened(self.path) as (container, stream):
            decoded: Iterator[tuple[int, av.VideoFrame]] = iter(())
            at, frame = -1, None
            for wanted in frames:
                key = max(bisect_right(self.keyframes, self.timestamps[wanted]) - 1, 0)
                if frame is None or self.keyframes[key] > self.timestamps[min(at + 1, wanted)]:
                    decoded, at = self._decode_from(container, stream, key, wanted), -1
                while at < wanted:
                    at, frame = next(decoded, (len(self.timestamps), None))
                if at == wanted and frame is not None:
                    yield at, _upright(frame, stream.sample_aspect_ratio)

    def _decode_from(
        self, container: InputContainer, stream: VideoStream, key: int, wanted: int
    ) -> Iterator[tuple[int, av.VideoFrame]]:
        """Decode from a keyframe, backing off while the first picture lies past the one wanted."""
        for earlier in range(key, 0, -1):
            container.seek(int(self.keyframes[earlier]), stream=stream)
            decoded = self._numbered(container, stream)
            first = next(decoded, None)
            if first is not None and first[0] <= wanted:
                yield first
                yield from decoded
                return
        # Some containers cannot seek to their first keyframe, but every one opens there.
        with _opened(self.path) as opened:
            yield from self._numbered(*opened)

    def _numbered(self, container: InputContainer, stream: VideoStream) -> Iterator[tuple[int, av.VideoFrame]]:
        number = None
        for packet in _packets(container, stream):
            with suppress(av.InvalidDataError):  # One damaged packet costs its own frames only.
                for frame in packet.decode():
                    if self.counted and number is not None:
                        number += 1
                    elif frame.pts is not None:
                        number = int(np.searchsorted(self.timestamps, frame.pts))
                        if number == len(self.timestamps) or self.timestamps[number] != frame.pts:
                            continue
                    else:
                        continue
                    yield number, frame


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    try:
        options = {"format_whitelist": _CONTAINERS}
        with av.open(f"file:{path}", container_options=options) as container:
            stream = container.streams.best("video")
            if not isinstance(stream, VideoStream) or stream.codec_context is None:
                raise InputError("it holds no video that can be decoded; convert it to H.264 MP4")
            yield container, stream
    except av.FFmpegError as error:
        raise InputError(
            f"it cannot be read as a video ({error.strerror}); check that it plays, or convert it to H.264 MP4"
        ) from error


def _packets(container: InputContainer, stream: VideoStream) -> Iterator[av.Packet]:
    with suppress(av.InvalidDataError):  # A truncated file keeps its good frames.
        yield from container.demux(stream)


def _upright(frame: av.VideoFrame, pixel_shape: Fraction | None) -> Picture:
    picture = frame.to_ndarray(format="rgb24", width=round(frame.width * (pixel_shape or 1)))
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is not None:
        # The matrix sends (x, y) to (ax + cy, bx + dy); its signs hold mirroring as well as rotation.
        a, b, _, c, d = np.frombuffer(bytes(matrix), dtype=np.int32)[:5].tolist()
        if abs(b) > abs(a):
            picture, a, d = picture.swapaxes(0, 1), c, b
        picture = picture[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    # PyAV pads its rows, which dlib misreads.
    return np.ascontiguousarray(picture, dtype=np.uint8)
