"""Videos whose frames carry their own number in their pixels."""

from fractions import Fraction

import av
import numpy as np

BITS = 12
WIDTH, HEIGHT = 104, 48  # a width that makes FFmpeg pad its rows
TICK = Fraction(1, 25)

_TEXTURE = np.random.default_rng(0).integers(60, 200, (6, 26, 3), dtype=np.uint8).repeat(4, 0).repeat(4, 1)


def picture_of(number):
    """The number in binary stripes, above a moving texture that gives the encoder something to predict."""
    picture = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    picture[:24, : 8 * BITS] = (255 * (number >> np.arange(BITS) & 1)).repeat(8)[:, None]
    picture[24:] = np.roll(_TEXTURE, number, axis=1)
    return picture


def number_in(picture):
    return int((picture[12, 4 : 8 * BITS : 8, 1] > 127) @ (1 << np.arange(BITS)))


def h264(*params):
    return {"codec": "libx264", "options": {"x264-params": ":".join(["keyint=12:scenecut=0:b-adapt=0", *params])}}


def hevc(*params):
    fixed = "log-level=none:pools=none:frame-threads=1:keyint=12:scenecut=0:b-adapt=0"
    return {"codec": "libx265", "options": {"x265-params": ":".join([fixed, *params])}}


def write_video(
    path, stamps=range(50), *, codec="libx264", options=None, draw=picture_of, prepare=None, muxing=None, **settings
):
    """Frame n shows `draw(n)` at `stamps[n]` ticks. `prepare` may alter the stream before it is written."""
    height, width = draw(0).shape[:2]
    settings = {"width": width, "height": height, "pix_fmt": "yuv420p", "thread_count": 1} | settings
    with av.open(f"file:{path}", "w", container_options=muxing) as container:
        stream = container.add_stream(codec, 1 / TICK, options, **settings)
        if prepare:
            prepare(stream)
        for number, stamp in enumerate(stamps):
            frame = av.VideoFrame.from_ndarray(draw(number), format="rgb24")
            frame.pts, frame.time_base = stamp, TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def remux(source, path, alter):
    """Copy without decoding, as a lossless editor does. `alter` takes the packets and gives those to keep."""
    with av.open(str(source)) as original, av.open(str(path), "w") as copy:
        stream = copy.add_stream_from_template(original.streams.video[0])
        for packet in alter([packet for packet in original.demux(video=0) if packet.size]):
            packet.stream = stream
            copy.mux(packet)
    return path
