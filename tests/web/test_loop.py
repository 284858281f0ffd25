"""The main job from the browser alone."""

import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

from annotator.practice import TRUTH
from tests.web.coder import distinct_scores, rows, stored

FRAME_OF_PICK = """
    SELECT path, frame FROM picks JOIN tracks ON tracks.id = track_id JOIN paths USING (media_id)
    WHERE picks.id = ?
"""


def download(coder, what):
    with coder.page.expect_download() as started:
        coder.page.locator(f".st-key-export-{what} a").click()
    return pd.read_csv(started.value.path(), dtype={"score": str})


def test_from_the_home_page_to_predictions(coder, drawn, tmp_path):
    media = tmp_path / "media"
    media.mkdir()
    for clip in sorted((drawn / "media").iterdir())[:2]:
        shutil.copy(clip, media)
    (media / "broken.mp4").write_text("no video")
    truth = pd.read_csv(drawn / TRUTH, dtype={"score": str}).set_index(["file", "frame"])["score"]

    coder.click("Create study")
    coder.sees("The study has no name")
    study = coder.create_study("Synthetic loop")
    coder.add(tmp_path / "missing")
    coder.sees("does not exist")
    coder.add(media)
    coder.sees("Files added: 2. Already in the study: 0. Frames read: 60. Faces found: 60.")
    coder.sees("broken.mp4 was skipped")
    coder.click("Start coding")
    coder.reads("model", "No model yet")
    for _ in range(20):
        [(path, frame)] = rows(study, FRAME_OF_PICK, coder.pick)
        coder.code(truth[path.removeprefix(f"{media}/"), frame])
    coder.reads("round", re.compile("^Round 2 · 1 of"))
    coder.reads("model", "Model 1")

    coder.follow("Study")
    coder.sees("SVMs trained on")
    coder.follow("Import and export")
    labels = download(coder, "labels")
    assert len(labels) == 20
    assert list(labels["score"]) == list(truth[zip(labels["file"], labels["frame"], strict=True)])
    predictions = download(coder, "predictions")
    assert len(predictions) == 60
    assert predictions.filter(regex="^AU").notna().all().any()

    # MAFE has been training since the round ended, unasked.
    coder.follow("Models")
    expect(coder.page.get_by_text(re.compile("Training MAFE on .*: [1-9]"))).to_be_visible(timeout=600_000)
    coder.click("Stop")
    coder.sees("goes on from its checkpoint after the next round")
    coder.click("Train now")
    expect(coder.page.get_by_text("What MAFE looks at")).to_be_visible(timeout=600_000)
    coder.sees("The SVMs predict everything")
    expect(coder.page.locator("img[src*='/media/']").first).to_have_js_property("naturalWidth", 448)


@pytest.mark.usefixtures("drawn")  # for the weights
def test_two_rounds_on_real_clips_outlast_a_restart(coder, server, data):
    study = coder.create_study("Real clips")
    coder.add(data / "clips")
    expect(coder.page.get_by_text(re.compile(r"Finding faces: \d+ of 714"))).to_be_visible()
    expect(coder.page.get_by_text("Files added: 4.")).to_be_visible(timeout=600_000)
    coder.click("Start coding")
    scores = distinct_scores(40)
    given = coder.code_all(scores[:20])
    coder.reads("model", "Model 1")
    given |= coder.code_all(scores[20:])
    coder.reads("model", "Model 2")
    coder.reads("saved", "All saved")

    server.kill()
    server.start()
    coder.page.reload()
    coder.reads("labels", "40 labels")
    coder.reads("round", "Round 3 · 1 of 20")
    assert stored(study) == given
    coder.follow("Import and export")
    assert list(download(coder, "labels")["score"]) == scores


def test_the_practice_study_opens_from_the_home_page(coder, server, drawn):
    shutil.copytree(drawn, server.home / "studies" / "Practice")  # as if drawn before, which spares a minute
    coder.click("Open the practice study")
    coder.click("Start coding")
    expect(coder.page.locator("#synthetic")).to_be_visible()
    assert coder.pick
