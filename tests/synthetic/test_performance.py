"""Scripts, frames and clips, and the truth that comes with them."""

from collections import Counter

import av
import numpy as np
import pytest

from core.errors import InputError
from core.facs import Codebook, parse_score
from core.synthetic import DRAWN_AUS, Person, draw_face, perform, write_clip
from core.synthetic.painting import portrait_of
from core.synthetic.script import write_script

PERSON = Person.numbered(0)


def script(frames, seed, aus=None):
    return write_script(frames, np.random.default_rng(seed), aus)


def aus_in(scores):
    return {au for score in scores for au in parse_score(score, Codebook.load()).numbers}


def difference(a, b):
    return np.abs(a.astype(int) - b).mean()


def test_the_truth_is_legal_and_canonical():
    for score in set(script(20_000, 0)):
        assert str(parse_score(score, Codebook.load())) == score


@pytest.mark.parametrize("seed", range(10))
def test_a_clip_starts_at_rest_and_rests_a_little_over_half_the_time(seed):
    scores = script(100, seed)
    assert scores[0] == "0"
    assert 0.48 <= scores.count("0") / 100 <= 0.65


def test_an_event_rises_holds_and_fades():
    events = "".join(score[-1] for score in script(300, 0, aus=[4])).split("0")[:-1]
    assert sum(map(bool, events)) > 10
    for event in filter(None, events):
        assert event[0] < max(event) > event[-1]
        assert max(event) >= "C"
        assert max(event) * 3 in event


def test_a_dozen_clips_show_every_au_in_several_of_them():
    clips = Counter(au for seed in range(12) for au in aus_in(script(100, seed)))
    assert min(clips[au] for au in DRAWN_AUS) >= 2


@pytest.mark.parametrize("aus", [set(), {45}, {26}, {4, 12}, {5, 45}, {6, 12, 25}])
def test_all_and_only_the_chosen_aus_move(aus):
    assert aus_in(script(200, 0, aus)) == aus


def test_an_au_that_cannot_be_drawn_is_refused():
    with pytest.raises(InputError, match=r"\[18\]"):
        script(10, 0, [12, 18])


def test_the_same_seed_gives_the_same_bytes_and_another_does_not(tmp_path):
    def clip(name, seed):
        portrait_of.cache_clear()
        scores = write_clip(tmp_path / name, Person.numbered(13), 20, seed, size=96)
        return scores, (tmp_path / name).read_bytes()

    first = clip("a.mp4", 1)
    assert clip("b.mp4", 1) == first
    assert clip("c.mp4", 2)[0] != first[0]


def test_the_sitter_sways_but_stays_in_the_picture():
    pictures = [picture for picture, _ in perform(PERSON, 300, 0, size=96, aus=[])]
    assert 1 < max(difference(picture, draw_face(PERSON, size=96)) for picture in pictures) < 25
    assert min(picture[[0, 0, -1, -1], [0, -1, 0, -1]].min() for picture in pictures) > 0


def test_each_frame_of_a_clip_shows_its_own_score(tmp_path):
    scores = write_clip(tmp_path / "clip.mp4", Person.numbered(11), 30, 0, aus=[25, 27])
    with av.open(str(tmp_path / "clip.mp4")) as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.name, stream.average_rate) == ("h264", 10)
        pictures = [frame.to_ndarray(format="rgb24") for frame in container.decode(stream)]
    teeth = [bool((picture[205:270, 135:185].min(axis=-1) > 130).any()) for picture in pictures]
    assert any(teeth)
    assert teeth == [score != "0" for score in scores]
