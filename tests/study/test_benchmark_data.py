"""The loop on the benchmark data, at a size that CI can afford. benchmarks/ has the full figures."""

import numpy as np
import pytest

from annotator import Study
from benchmarks.labels.studies import POSED_AUS
from core.facs import parse_score
from core.metrics import average_precision
from tests.study.tables import exported, read, tell


@pytest.fixture(scope="module")
def posed(data, tmp_path_factory):
    """Twelve people of the pool, one frame in five, after five rounds."""
    truth = read(data / "posed/pool.csv")
    with Study.create(tmp_path_factory.mktemp("posed") / "study", POSED_AUS) as study:
        study.add(sorted((data / "posed/pool").glob("*.mp4"))[:12], every=5)
        for _ in range(5):
            tell(study, study.next(20).merge(truth))
        yield study, truth


def test_a_hundred_labels_teach_the_common_aus_for_held_out_people(posed):
    study, truth = posed
    both = exported(study, "predictions").merge(truth, on=["file", "frame"], suffixes=("_said", ""))
    both = both[both["subject"].isin(study.status().held_out_subjects)]
    assert (len(both), both["face_found"].min()) == (120, 1)
    scores = [parse_score(score, study.codebook).numbers for score in both["score"]]
    truths = {au: np.array([au in numbers for numbers in scores]) for au in POSED_AUS}
    common = [average_precision(rows, both[f"AU{au:02}"].to_numpy()) for au, rows in truths.items() if rows.sum() >= 5]
    assert len(common) >= 4
    assert np.mean(common) > 0.7  # by chance it would be about 0.1


def test_a_real_smile_is_seen_in_a_clip_too_short_for_a_baseline(posed, data, tmp_path):
    posed[0].predict(data / "clips/smile_onset.mp4", tmp_path / "out.csv", every=6)
    smile = read(tmp_path / "out.csv")["AU12"]
    assert smile.iloc[-3:].min() > max(smile.iloc[0], 0.5)
