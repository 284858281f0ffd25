import os
import shutil
from dataclasses import replace

import numpy as np
import pytest

from core.errors import InputError
from core.mafe import model
from tests.mafe.examples import CPU, toy_faces, train

FACES = toy_faces()


@pytest.fixture(scope="module")
def folder(frozen, tmp_path_factory):
    """A model that met no AU 4 and no fear."""
    folder = tmp_path_factory.mktemp("model")
    faces = replace(
        FACES,
        aus=np.pad(FACES.aus, ((0, 0), (0, 1))),
        au_codes=(*FACES.au_codes, "4"),
        expression_names=(*FACES.expression_names, "fear"),
    )
    train(faces, replace(frozen.with_architecture(merge=1), epochs=60, learning_rate=1e-2), folder)
    return folder


@pytest.fixture(scope="module")
def trained(folder):
    return model.load(folder, CPU)


def test_what_had_no_example_is_not_learned_rather_than_absent(trained):
    prediction = trained.predict(FACES.faces)
    assert np.isnan(np.hstack(prediction)).any(0).tolist() == [False, False, False, True, False, False, True]
    np.testing.assert_allclose(np.nansum(prediction.expressions, 1), 1, atol=1e-6)
    with pytest.raises(InputError, match="has not learned 4"):
        trained.explain(FACES.faces, FACES.points, "4")


def test_a_face_gets_the_same_answer_alone_and_at_another_size(trained):
    together = trained.predict(FACES.faces).aus
    np.testing.assert_allclose(trained.predict(FACES.faces[5:6]).aus, together[5:6], atol=1e-5)
    assert np.nanmean(np.abs(trained.predict(FACES.faces.repeat(2, 1).repeat(2, 2)).aus - together)) < 0.05
    assert trained.predict(FACES.faces[:0]).aus.shape == (0, 4)


@pytest.mark.parametrize(("target", "row", "patch"), [("1", 1, np.s_[:12, 6:26]), ("L12", 2, np.s_[18:, 16:])])
def test_the_heat_is_on_the_evidence(trained, target, row, patch):
    weights, boxes, heat = trained.explain(FACES.faces[[row]], FACES.points[[row]], target)
    assert heat[0][patch].max() == 1
    assert heat[0][patch].sum() > heat.sum() / 2
    assert weights.shape == (1, 5)
    assert ((weights > 0) & (weights < 1)).all()
    np.testing.assert_allclose(boxes[0, 1], [0, 0, 0.58 * 32, 0.63 * 32], atol=1e-4)


def test_the_file_names_no_folder(folder, frozen):
    assert os.fsencode(frozen.architecture.trunk.weights) not in (folder / model.MODEL_FILE).read_bytes()
    assert model.read_record(folder).can_start(frozen.with_architecture(merge=1))


def test_a_missing_or_damaged_model_is_one_sentence(folder, tmp_path):
    with pytest.raises(InputError, match="is missing; train MAFE again"):
        model.load(tmp_path)
    os.truncate(shutil.copy(folder / model.MODEL_FILE, tmp_path), 30_000)
    with pytest.raises(InputError, match="is damaged"):
        model.load(tmp_path)
