import shutil
from itertools import product

import numpy as np
import pytest
from PIL import Image

from annotator import InputError, Study
from annotator.coding import Entry
from core.facs import parse_score
from core.metrics import average_precision
from core.synthetic import Person, draw_face, write_clip
from tests.study.tables import exported, read, tell


def held_out(study, table):
    return table["file"].str.removesuffix(".mp4").isin(study.status().held_out_subjects)


def commonest(study, truth):
    scores = [parse_score(text, study.codebook).numbers for text in truth["score"]]
    return max((au for au in study.scheme if au != 45), key=lambda au: sum(au in numbers for numbers in scores))


def shows(study, scores, au):
    return np.array([au in parse_score(text, study.codebook).numbers for text in scores])


def test_the_model_predicts_a_person_it_never_saw(trained, truth, tmp_path):
    au = commonest(trained, truth)
    scores = write_clip(clip := tmp_path / "new.mp4", Person.numbered(9), 70, seed=3, aus=[au])
    Image.fromarray(np.zeros((90, 90, 3), np.uint8)).save(tmp_path / "nobody.png")
    (tmp_path / "broken.mp4").write_text("no")
    before = set(trained.path.rglob("*"))
    (problem,) = trained.predict([clip, tmp_path / "nobody.png", tmp_path / "broken.mp4"], tmp_path / "out.csv")
    assert "broken.mp4" in problem
    assert set(trained.path.rglob("*")) == before
    table = read(tmp_path / "out.csv")
    assert list(table)[:6] == ["file", "frame", "time_s", "subject", "face_found", "AU01"]
    assert average_precision(shows(trained, scores, au), table[f"AU{au:02}"][:70].to_numpy()) > 0.9
    assert table.iloc[70, 5:].isna().all()
    assert table.filter(like="p_")[:70].sum(axis=1).tolist() == pytest.approx([1] * 70, abs=1e-4)


def test_lone_photographs_are_predicted_too(trained, tmp_path):
    for name, score in (("0-rest.png", "0"), ("1-smile.png", "6D+12D")):
        Image.fromarray(np.asarray(draw_face(Person.numbered(10), score))).save(tmp_path / name)
    (note,) = trained.predict(sorted(tmp_path.glob("*.png")), tmp_path / "out.csv")
    assert "0-rest.png and 1 more" in note
    rest, smile = read(tmp_path / "out.csv")["AU12"]
    assert smile > rest


def test_predict_and_export_agree(trained, drawn, tmp_path):
    trained.predict(drawn / "media", tmp_path / "out.csv")
    assert read(tmp_path / "out.csv").equals(exported(trained, "predictions"))


def test_an_au_never_seen_is_empty_and_not_zero(study):
    with pytest.raises(InputError, match="no labels"):
        study.train()
    tell(study, {"file": "synthetic-01.mp4", "frame": [0, 9], "score": ["0", "12"]})
    assert study.train().learned == [12]
    assert list(exported(study, "predictions").filter(like="AU").dropna(axis=1, how="all")) == ["AU12"]


def test_the_version_changes_only_with_what_is_trained_on(trained, truth):
    version, before = trained.train().version, exported(trained, "predictions")
    tell(trained, truth[held_out(trained, truth)].assign(score="9+15"), coder="careless")
    assert trained.train().version == version
    (trained.path / "derived" / "models").rename(trained.path / "derived" / "old")
    assert exported(trained, "predictions").equals(before)
    tell(trained, truth[~held_out(trained, truth)][:5], coder="another")
    assert trained.train().version == version + 1


def test_a_face_at_rest_is_neutral_from_the_first_round(study, truth):
    tell(study, study.next(20).merge(truth))
    both = exported(study, "predictions").merge(truth, on=["file", "frame"], suffixes=("_said", ""))
    assert (both["expression"][both["score_said"] == "0"] == "neutral").all()
    assert (both["score_said"][both["score"] == "0"] == "0").mean() > 0.8


def test_a_head_tilt_is_learned_although_alignment_removes_it(tmp_path):
    angles = [-20, -14, 0, 2, 15, 21]
    with Study.create(tmp_path / "study", [55]) as study:
        for number, angle in product(range(3), angles):
            face = Image.fromarray(np.asarray(draw_face(Person.numbered(number), "0", size=200)))
            face.rotate(angle, fillcolor="grey").save(tmp_path / f"{number}_{angle}.png")
        study.add(tmp_path)
        tell(
            study,
            [{"file": f"{n}_{angle}.png", "score": "55" if angle > 10 else "0"} for n in (0, 1) for angle in angles],
        )
        chance = exported(study, "predictions").set_index("file")["AU55"][[f"2_{angle}.png" for angle in angles]]
    assert chance.iloc[4:].min() > chance.iloc[:4].max()


def test_next_gives_held_out_frames_only_when_asked(study):
    plain, more = study.next(30), study.next(30, held_out=6)
    assert list(plain) == ["file", "frame", "reason"]
    assert len(study.status().held_out_subjects) == 1
    assert study.status().rounds == 0
    assert (len(plain), held_out(study, plain).sum(), len(more), held_out(study, more).sum()) == (30, 0, 36, 6)
    assert more[~held_out(study, more)].reset_index(drop=True).equals(plain)


def test_a_labs_own_held_out_subjects_stand_alone_and_come_before_any_label(study, drawn):
    tell(study, {"file": ["synthetic-01.mp4"], "frame": 0, "score": "0"})
    report = study.add([drawn / "media/synthetic-01.mp4", drawn / "media/synthetic-02.mp4"], held_out=True)
    study.next(5)
    assert study.status().held_out_subjects == ["synthetic-02"]
    assert "synthetic-01.mp4 is not held out" in report.problems[0]
    write_clip(later := study.path.parent / "later.mp4", Person.numbered(0), 2, seed=5)
    assert "cannot be held out" in study.add(later, subject="synthetic-01", held_out=True).problems[0]
    assert study.status().media == 8


def test_with_few_subjects_stretches_are_held_and_the_figures_say_so(empty, drawn, truth):
    shutil.copytree(drawn / "derived", empty.path / "derived")
    empty.add(sorted((drawn / "media").iterdir())[:6])
    picks = empty.next(420, held_out=420)
    measuring = picks["reason"].str.startswith("held out")
    assert (len(picks), picks.duplicated(["file", "frame"]).sum()) == (420, 0)
    assert 0 < measuring.sum() <= 120
    tell(empty, picks.merge(truth))
    report = empty.progress()
    assert (report.training_labels, report.held_out_labels) == ((~measuring).sum(), measuring.sum())
    assert not report.new_people
    assert "do not show how they do on new people" in report.caveat
    empty.add(drawn / "media")
    empty.next(1)
    assert empty.status().held_out_subjects
    assert empty.progress().held_out_labels == report.held_out_labels


def test_quality_comes_from_uniform_draws_alone(trained, truth):
    before = trained.progress()
    assert (before.training_labels, before.held_out_labels, before.new_people) == (120, 45, True)
    for target in before.aus:
        assert (target.ap is None) == (target.held_out_positives < 5 or not target.learned)
    measured = [target for target in before.aus if target.ap]
    assert measured
    for target in measured:
        assert target.f1.low < target.f1.value <= target.f1.high
        assert target.curve[-1] == (120, target.ap.value, target.f1.value)
    tell(trained, truth[held_out(trained, truth)])
    assert trained.progress().aus == before.aus
    assert trained.order_held_out(100) == 25
    assert trained.progress().held_out_labels == 70


def test_advice_to_stop(trained, study):
    assert not study.progress().stop
    trained.configure(budget=100)
    assert "budget of 100" in trained.progress().advice
    with pytest.raises(InputError, match="from 0 to 1"):
        trained.configure(target_f1=80)


def test_a_disputed_label_gets_a_second_look_that_corrects_it(trained, truth):
    labels = exported(trained, "labels").query("held_out == 0")
    wrong = labels[labels[f"AU{commonest(trained, truth):02}"].isin(["D", "E"])].iloc[0]
    tell(trained, [{"file": wrong["file"], "frame": wrong["frame"], "score": "0"}])
    assert (wrong["file"], wrong["frame"]) in trained.disputes(15)[["file", "frame"]].itertuples(index=False)
    queued = trained.order_second_look(15)
    cards = trained.coding.queue().cards
    assert 0 < len(cards) == queued
    trained.coding.record(
        wrong["coder"], [Entry(str(card.pick), 0, "label", card.pick, wrong["score"]) for card in cards]
    )
    assert trained.coding.queue().cards == []
    assert (
        exported(trained, "labels").set_index(["file", "frame"])["score"][wrong["file"], wrong["frame"]]
        == wrong["score"]
    )


def test_finding_more_of_an_au(trained, truth):
    au = commonest(trained, truth)
    assert shows(trained, trained.next(6, find=au).merge(truth)["score"], au).mean() > 0.8
    with pytest.raises(InputError, match="AU of the scheme"):
        trained.next(6, find=99)


def test_a_studys_own_emotion_table_is_used_and_named(trained, truth):
    (trained.path / "emotions.toml").write_text(f'[rules]\nfear = ["{commonest(trained, truth)}"]')
    model = trained.train()
    assert (model.emotion_table, model.expressions) == ("emotions", ["neutral", "fear", "other"])


@pytest.mark.parametrize("features", ["default", "paper"])
def test_a_simulation_leaves_the_study_as_it_was(study, drawn, features):
    study.import_labels(drawn / "truth.csv")  # a lab's own coded data, on which nobody can be held out any more
    before = study.status()
    curves = study.simulate(
        drawn / "truth.csv", strategies=["herding", "margin"], features=features, budget=50, seeds=1
    )
    assert curves["labels"].tolist() == [20, 40, 50] * 2
    assert (set(curves["held_out_frames"]), set(curves["new_people"])) == ({70}, {1})
    assert curves["mean_ap"].between(0.1, 1).all()
    with Study(study.path) as again:
        assert again.status() == before
