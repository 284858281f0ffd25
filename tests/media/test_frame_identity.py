"""Frame n is the same picture however it is reached, and is the one that a player shows nth."""

import av
import numpy as np
import pytest

from core.errors import InputError
from core.media import open_media
from tests.media.numbered import HEIGHT, TICK, WIDTH, h264, hevc, number_in, picture_of, remux, write_video

FRAMES = 50
UNEVEN = np.cumsum([0, *np.random.default_rng(0).choice([1, 1, 2, 7], FRAMES - 1)]).tolist()
TIMINGS = {"even": range(FRAMES), "uneven": UNEVEN, "late": range(250, 250 + FRAMES)}

SMALL_GOP = {"g": "12", "qmax": "4"}
CODINGS = {
    "h264": h264("bframes=0"),
    "h264-b": h264("bframes=3"),
    "h264-open": h264("bframes=3:open-gop=1"),
    "h264-10bit": h264("bframes=2") | {"pix_fmt": "yuv420p10le"},
    "h264-refresh": h264("bframes=0:intra-refresh=1"),
    "hevc": hevc("bframes=3:open-gop=0"),
    "hevc-open-10bit": hevc("bframes=3:open-gop=1") | {"pix_fmt": "yuv420p10le"},
    "vp8": {"codec": "libvpx", "options": {"g": "12"}},
    "vp9": {"codec": "libvpx-vp9", "options": {"g": "12", "cpu-used": "8"}},
    "mpeg4": {"codec": "mpeg4", "options": SMALL_GOP},
    "mpeg4-b": {"codec": "mpeg4", "options": SMALL_GOP | {"bf": "2"}},
    "mpeg2-b": {"codec": "mpeg2video", "options": SMALL_GOP | {"bf": "2"}},
    "mjpeg": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "wmv": {"codec": "wmv2", "options": SMALL_GOP},
}
CONTAINERS = {
    "mp4": ["h264", "h264-b", "h264-open", "h264-10bit", "h264-refresh", "hevc", "hevc-open-10bit", "mpeg4-b"],
    "mov": ["h264-b", "hevc-open-10bit", "mjpeg"],
    "mkv": ["h264", "h264-open", "hevc-open-10bit", "vp9"],
    "webm": ["vp8", "vp9"],
    "avi": ["h264", "h264-b", "h264-open", "mpeg4", "mpeg4-b", "mpeg2-b", "mjpeg"],
    "ts": ["h264", "h264-b", "h264-open", "hevc-open-10bit", "mpeg2-b"],
    "mpg": ["mpeg2-b"],
    "flv": ["h264-b"],
    "wmv": ["wmv"],
}
# AVI and MPEG program streams cannot hold a time for every frame, so each container gets the timings that it can hold.
FILES = [
    *((suffix, coding, "even") for suffix, codings in CONTAINERS.items() for coding in codings),
    *((suffix, "h264-open", timing) for suffix in ("mp4", "mov", "mkv", "ts") for timing in ("uneven", "late")),
    *(("webm", "vp9", timing) for timing in ("uneven", "late")),
    *(("avi", coding, "uneven") for coding in ("h264", "mpeg4", "mjpeg")),
]


def shown(video, frames):
    return [(frame, number_in(picture)) for frame, picture in video.read(frames)]


def assert_shows(video, numbers):
    expected = list(enumerate(numbers))
    assert len(video.times) == len(expected)
    assert shown(video, range(len(expected))) == expected
    assert [pair for frame in range(len(expected)) for pair in shown(video, [frame])] == expected
    assert shown(video, [20, 3, 3, 19, 0]) == [expected[frame] for frame in (20, 3, 3, 19, 0)]
    for step in (5, 17):
        assert shown(video, range(3, len(expected), step)) == expected[3::step]


@pytest.mark.parametrize(("suffix", "coding", "timing"), FILES)
def test_each_frame_has_its_own_picture_and_time(tmp_path, suffix, coding, timing):
    stamps = np.array(TIMINGS[timing])
    video = open_media(write_video(tmp_path / f"clip.{suffix}", stamps.tolist(), **CODINGS[coding]))
    assert_shows(video, range(FRAMES))
    assert video.times == pytest.approx((stamps - stamps[0]) * float(TICK), abs=1e-3)


@pytest.mark.parametrize("coding", ["h264", "h264-b", "h264-open", "hevc-open-10bit"])
@pytest.mark.parametrize("cut", [5, 17])
def test_frames_that_an_edit_list_trims_away_are_not_counted(tmp_path, coding, cut):
    def start_later(packets):
        for packet in packets:
            shift = int(cut * TICK / packet.time_base)
            packet.pts, packet.dts = packet.pts - shift, packet.dts - shift
        return packets

    whole = write_video(tmp_path / "whole.mp4", **CODINGS[coding])
    video = open_media(remux(whole, tmp_path / "trimmed.mp4", start_later))
    assert_shows(video, range(cut, FRAMES))
    assert video.times[0] == 0


@pytest.mark.parametrize("suffix", ["ts", "mkv", "avi"])
@pytest.mark.parametrize("coding", ["h264-b", "h264-open", "mpeg2-b"])
def test_a_recording_that_starts_between_keyframes_counts_from_its_first_picture(tmp_path, suffix, coding):
    whole = write_video(tmp_path / f"whole.{suffix}", **CODINGS[coding])
    video = open_media(remux(whole, tmp_path / f"joined late.{suffix}", lambda packets: packets[5:]))
    assert_shows(video, range(12, FRAMES))


def test_recordings_joined_end_to_end_are_refused_rather_than_interleaved(tmp_path):
    first = write_video(tmp_path / "a.ts", range(30), **CODINGS["h264-b"])
    second = write_video(tmp_path / "b.ts", range(20), draw=lambda n: picture_of(n + 30), **CODINGS["h264-b"])
    (tmp_path / "both.ts").write_bytes(first.read_bytes() + second.read_bytes())
    with pytest.raises(InputError, match="joined end to end"):
        open_media(tmp_path / "both.ts")


def test_frames_without_times_are_refused_rather_than_skipped(tmp_path):
    # A program stream stamps only the first of the frames that share one of its packets.
    path = write_video(tmp_path / "clip.mpg", **CODINGS["h264-b"])
    with pytest.raises(InputError, match="have no time"):
        shown(video := open_media(path), range(len(video.times)))


def test_a_palette_is_not_lost_by_seeking(tmp_path):
    greys = np.column_stack([np.full(256, 255), *[np.arange(256)[::-1]] * 3]).astype(np.uint8)
    with av.open(tmp_path / "clip.avi", "w") as container:
        stream = container.add_stream("rawvideo", 25, width=WIDTH, height=HEIGHT, pix_fmt="pal8")
        for number in range(25):
            frame = av.VideoFrame.from_ndarray((255 - picture_of(number)[..., 0], greys), format="pal8")
            container.mux(stream.encode(frame))
    assert_shows(open_media(tmp_path / "clip.avi"), range(25))


def test_frames_that_share_a_timestamp_are_all_counted(tmp_path):
    def stall(packets):
        for late in (5, 12, 25):  # 12 is a keyframe, and 25 follows one
            packets[late].pts = packets[late].dts = packets[late - 1].pts
        return packets

    whole = write_video(tmp_path / "whole.mkv", **CODINGS["h264"])
    assert_shows(open_media(remux(whole, tmp_path / "stalled.mkv", stall)), range(FRAMES))


@pytest.mark.parametrize(
    ("suffix", "coding"),
    [("mp4", "h264-b"), ("mkv", "h264-b"), ("webm", "vp9"), ("ts", "h264-b"), ("avi", "h264-b"), ("avi", "mpeg4-b")],
)
def test_a_truncated_file_keeps_its_good_frames_under_their_own_numbers(tmp_path, suffix, coding):
    index_first = {"movflags": "faststart"} if suffix == "mp4" else None
    path = write_video(tmp_path / f"clip.{suffix}", range(100), **CODINGS[coding], muxing=index_first)
    content = path.read_bytes()
    for share in (0.7, 0.8, 0.9):
        path.write_bytes(content[: int(share * len(content))])
        video = open_media(path)
        in_turn = shown(video, range(len(video.times)))
        # The last few may have lost neighbours that are shown before them but stored after.
        good = len(video.times) - 4
        assert 30 < good < 96
        assert in_turn[:good] == [(frame, frame) for frame in range(good)]
        assert [pair for frame in range(len(video.times)) for pair in shown(video, [frame])] == in_turn


@pytest.mark.parametrize(
    ("suffix", "coding"), [("mp4", "h264"), ("mp4", "h264-b"), ("avi", "h264-b"), ("avi", "mjpeg")]
)
def test_a_damaged_frame_does_not_shift_the_others(tmp_path, suffix, coding):
    path = write_video(tmp_path / f"clip.{suffix}", **CODINGS[coding])
    with av.open(path) as container:
        lost = bytes(list(container.demux(video=0))[23])
    path.write_bytes(path.read_bytes().replace(lost, b"\xff" * len(lost)))
    video = open_media(path)
    for found in shown(video, range(FRAMES)), [pair for frame in range(FRAMES) for pair in shown(video, [frame])]:
        assert all(frame == number for frame, number in found)
        assert {*range(19), *range(24, FRAMES)} <= dict(found).keys()
        assert len(found) < FRAMES
