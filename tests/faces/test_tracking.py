"""Following drawn faces, and real ones where the benchmark data is at hand."""

import numpy as np
import pytest

from core.faces.alignment import Placement
from core.faces.tracking import Tracker
from core.media import open_media
from core.synthetic import Person, perform
from tests.faces.scenes import scene


def track(pictures):
    tracker = Tracker()
    return [tracker.find(picture) for picture in pictures]


def runs(frames):
    return [sorted(sighting.run for sighting in sightings) for sightings in frames]


def places(sightings):
    return {sighting.run: Placement.of(sighting.landmarks).centre.real for sighting in sightings}


def clip(data, name, frames):
    return track(picture for _, picture in open_media(data / "clips" / name).read(frames))


def test_an_empty_room_has_no_faces():
    assert track([scene(width=240)] * 3) == [[]] * 3


@pytest.mark.parametrize("person", range(12))
def test_a_face_is_one_run_through_its_expressions(person):
    assert runs(track(picture for picture, _ in perform(Person.numbered(person), 18, seed=1))) == [[0]] * 18


def test_two_moving_faces_keep_their_own_runs():
    frames = track(scene((0, 100 + 3 * step), (5, 420 - 3 * step)) for step in range(18))
    left, right = sorted(places(frames[0]), key=places(frames[0]).get)
    for step, sightings in enumerate(frames):
        assert places(sightings) == pytest.approx({left: 100 + 3 * step, right: 420 - 3 * step}, abs=4)


def test_a_face_that_leaves_is_gone_at_once_and_its_run_passes_to_nobody():
    both, one = scene((0, 110), (5, 400)), scene((5, 400))
    frames = track([both, both, one, one, *[both] * 16])
    leaves, stays = sorted(places(frames[0]), key=places(frames[0]).get)
    assert runs(frames[2:4]) == [[stays]] * 2
    assert all(places(sightings)[stays] == pytest.approx(400, abs=4) for sightings in frames)
    assert len(frames[-1]) == 2
    assert leaves not in places(frames[-1])


def test_a_covered_face_is_not_guessed_and_comes_back_as_a_new_run():
    clear = scene((0, 120), width=240)
    covered = clear.copy()
    covered[70:200, 60:180] = (230, 180, 150)
    assert runs(track([clear, covered, covered, clear])) == [[0], [], [], [1]]


def test_a_head_is_followed_further_than_the_detector_could_find_it():
    tilts = range(0, 80, 6)
    frames = track(scene((6, 120, tilt), width=240) for tilt in tilts)
    assert runs(frames) == [[0]] * len(tilts)
    found = [np.angle(Placement.of(sighting.landmarks).axis, deg=True) for [sighting] in frames]
    assert found == pytest.approx(list(tilts), abs=3)


def test_a_real_smile_widens_the_mouth_within_one_run(data):
    frames = clip(data, "smile_onset.mp4", range(0, 72, 3))
    assert runs(frames) == [[0]] * 24
    shapes = [Placement.of(sighting.landmarks).to_face(sighting.landmarks) for [sighting] in frames]
    widths = [abs(shape[54] - shape[48]) for shape in shapes]
    assert widths[14] > 1.2 * widths[0]


def test_real_frames_with_no_face_have_none(data):
    frames = clip(data, "face_then_none.mov", [*range(66, 76), *range(76, 169, 6)])
    assert runs(frames) == [[0]] * 6 + [[]] * 20


def test_a_real_hand_over_the_face_shows_in_the_confidence(data):
    frames = clip(data, "crying_hands_over_face.mp4", range(0, 132, 3))
    clear = [sighting.confidence for [sighting] in frames[:15]]
    covered = [sighting.confidence for sightings in frames[35:] for sighting in sightings]
    assert max(covered, default=0) < min(clear) / 2


def test_a_real_head_is_followed_as_it_tilts(data):
    frames = clip(data, "crying_hands_over_face.mp4", range(370, 472, 3))
    assert runs(frames) == [[0]] * 34
    tilts = [np.angle(Placement.of(sighting.landmarks).axis, deg=True) for [sighting] in frames]
    assert min(tilts) < -20
    assert max(tilts) > 15


def test_a_dim_photograph_has_its_one_face(data):
    assert runs(clip(data, "head_roll.jpg", [0])) == [[0]]
