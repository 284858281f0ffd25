import numpy as np

from core.holdout import stretches_to_hold, subjects_to_hold

NAMES = [f"person {number}" for number in range(48)]


def test_a_sixth_of_the_subjects_are_held_once_there_are_eight():
    assert [len(subjects_to_hold(NAMES[:count], [], [])) for count in (7, 8, 12, 48)] == [0, 1, 2, 8]


def test_a_growing_study_tops_up_from_untouched_subjects_only():
    held = subjects_to_hold(NAMES[:12], [], [])
    more = subjects_to_hold(NAMES, held, touched=NAMES[:30])
    assert len(more) == 6
    assert set(more) <= set(NAMES[30:])
    assert subjects_to_hold(NAMES, held + more, []) == []


def test_stretches_are_whole_and_never_hold_a_touched_frame():
    times, touched = np.arange(600) / 10, np.zeros(600, bool)
    stretches = stretches_to_hold("clip", times, touched)
    assert [len(rows) for rows in stretches] == [20] * 5
    touched[stretches[0][7]] = True
    np.testing.assert_equal(stretches_to_hold("clip", times, touched), stretches[1:])


def test_about_a_sixth_of_single_pictures_are_held():
    held = sum(len(stretches_to_hold(str(number), np.zeros(1), np.zeros(1, bool))) for number in range(600))
    assert 80 <= held <= 120
