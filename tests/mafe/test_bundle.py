import shutil
from dataclasses import replace

import numpy as np
import pytest

from core.errors import InputError
from core.mafe.bundle import Bundle
from tests.mafe.examples import toy_faces

FACES = toy_faces()


def test_a_bundle_travels_in_parts(tmp_path):
    FACES.save(tmp_path, part_bytes=20_000)
    assert len(list(tmp_path.iterdir())) == 3
    loaded = Bundle.load(tmp_path)
    np.testing.assert_equal(
        [loaded.faces, loaded.points, loaded.aus, loaded.expressions, loaded.au_codes, loaded.expression_names],
        [FACES.faces, FACES.points, FACES.aus, FACES.expressions, FACES.au_codes, FACES.expression_names],
    )


def test_a_missing_or_foreign_part_is_refused(tmp_path):
    FACES.save(tmp_path, part_bytes=20_000)
    toy_faces(seed=1).save(tmp_path / "other", part_bytes=20_000)
    (tmp_path / "part-1.safetensors").unlink()
    with pytest.raises(InputError, match=r"part-1\.safetensors is missing"):
        Bundle.load(tmp_path)
    shutil.copy(tmp_path / "other" / "part-1.safetensors", tmp_path)
    with pytest.raises(InputError, match="different bundles"):
        Bundle.load(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"faces": FACES.faces / 255}, "give uint8"),
        ({"points": FACES.points * np.nan}, "five finite points"),
        ({"aus": 2 * FACES.aus}, "AU labels do not fit"),
        ({"expressions": FACES.expressions + 1}, "expression labels do not fit"),
        ({"au_codes": ("1", "1", "2")}, "listed twice"),
        ({"au_codes": ("1", "AU2", "4")}, "not an AU code"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        replace(FACES, **change)
