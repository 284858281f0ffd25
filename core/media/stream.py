"""A video file's packets and pictures, as FFmpeg gives them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from core.errors import InputError
from core.media.kinds import Picture, check_size

# Naming the containers keeps out playlists, which would have FFmpeg open other files and addresses.
_OPTIONS = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf,flv,mxf,ogg"}
_THREADS = 1
"""Work is spread over processes, one to a core, and FFmpeg would start a thread for every core in each."""


@dataclass(frozen=True)
class Stream:
    container: InputContainer
    video: VideoStream

    @classmethod
    @contextmanager
    def open(cls, path: Path) -> Iterator["Stream"]:
        try:
            with av.open(f"file:{path}", container_options=_OPTIONS) as container:
                video = container.streams.best("video")
                if not isinstance(video, VideoStream) or video.codec_context is None:
                    raise InputError("it holds no video that can be decoded; convert it to H.264 MP4")
                check_size(video.codec_context.width, video.codec_context.height)
                video.codec_context.thread_count = _THREADS
                yield cls(container, video)
        except av.FFmpegError as error:
            raise InputError(
                f"it cannot be read as a video ({error.strerror}); check that it plays, or convert it to H.264 MP4"
            ) from error

    def packets(self, seek: int | None = None) -> Iterator["av.Packet[VideoStream]"]:
        """From the first keyframe, or from one no earlier than a timestamp. Some containers overshoot."""
        if seek is not None:
            self.container.seek(seek, stream=self.video)
        # AVI holds no presentation times, and FFmpeg's guess for these codecs is the next frame's.
        guessed = self.container.format.name == "avi" and self.video.codec_context.name in ("h264", "hevc")
        started = False
        with suppress(av.InvalidDataError):  # A truncated file keeps its good frames.
            for packet in self.container.demux(self.video):
                if guessed or packet.pts is None:
                    packet.pts = packet.dts
                # In a file that lost its index, a seek may land far too early.
                started |= packet.is_keyframe and (seek is None or (packet.pts is not None and packet.pts >= seek))
                if started and packet.size:
                    yield packet

    def decode(self, packet: "av.Packet[VideoStream] | None") -> list[av.VideoFrame] | None:
        """The frames that this packet completes, or None if it is damaged. No packet drains the decoder."""
        if packet is not None and packet.is_corrupt:
            return None  # The decoder would fill the gaps with another frame's picture.
        try:
            return self.video.decode(packet)
        except av.FFmpegError:
            return None

    def upright(self, frame: av.VideoFrame) -> Picture:
        """The frame as a player shows it, with square pixels."""
        width = round(frame.width * float(self.video.sample_aspect_ratio or 1))
        check_size(width, frame.height)
        picture = frame.to_ndarray(format="rgb24", width=width, threads=_THREADS)
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is not None:
            # The matrix sends (x, y) to (ax + cy, bx + dy); its signs hold mirroring as well as rotation.
            a, b, _, c, d = np.frombuffer(bytes(matrix), dtype=np.int32)[:5].tolist()
            if abs(b) > abs(a):
                picture, a, d = picture.swapaxes(0, 1), c, b
            picture = picture[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
        # PyAV pads its rows, which dlib misreads.
        return np.ascontiguousarray(picture, dtype=np.uint8)
