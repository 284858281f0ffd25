import numpy as np
import pytest
import torch
from torch import tensor

from core.mafe import augment
from core.mafe.augment import DRAWS, Relabel, plain_draws
from core.mafe.bundle import five_points
from core.mafe.views import crop_boxes, cut_crops, pixel_centres, sample
from tests.mafe.examples import POINTS

FIVE = tensor(POINTS)[None]


def ramps(count=1):
    """Pictures whose red is x and whose green is y."""
    return pixel_centres(64, torch.device("cpu")).permute(2, 0, 1)[[0, 1, 1]].expand(count, -1, -1, -1)


def test_five_points_are_the_eye_centres_nose_tip_and_mouth_corners():
    assert five_points(np.arange(68) * (1 + 2j)).tolist() == [[38.5, 77], [44.5, 89], [30, 60], [48, 96], [54, 108]]


def test_each_crop_runs_from_a_corner_past_the_nose():
    boxes = tensor([[0, 0.47, 0.58, 1], [0, 0, 0.58, 0.63], [0.42, 0.47, 1, 1], [0.42, 0, 1, 0.63]])
    torch.testing.assert_close(crop_boxes(FIVE)[0], boxes)
    crops = cut_crops(ramps(), FIVE, 16)[0]
    torch.testing.assert_close(crops.mean((2, 3))[:, :2], (boxes[:, :2] + boxes[:, 2:]) / 2)


def test_a_crop_holds_its_point_when_the_head_is_turned():
    points = FIVE.clone()
    points[0, 2, 0] = 0.2
    boxes, held = crop_boxes(points)[0], points[0, [3, 0, 4, 1]]
    assert ((boxes[:, :2] < held) & (held < boxes[:, 2:])).all()


def test_a_flip_swaps_the_left_and_right_crops():
    pictures, points = torch.rand(1, 3, 32, 32), FIVE + tensor([0.07, 0])
    flipped, moved, changes = augment.augment(pictures, points, plain_draws(1, flip=True), jitter=1, erase=0.5)
    assert changes.tolist() == [[True, False, False]]
    torch.testing.assert_close(flipped, pictures.flip(-1))
    swapped = cut_crops(pictures, points, 16)[:, [2, 3, 0, 1]].flip(-1)
    torch.testing.assert_close(cut_crops(flipped, moved, 16), swapped, atol=1e-4, rtol=0)


def test_a_flip_swaps_one_sided_labels():
    relabel = Relabel(("L12", "R12", "4", "L2", "51", "52"))
    changes = tensor([[True, False, False], [False, False, False]])
    labels = [1, 0, 1, 1, 0, 1]
    assert relabel(tensor([labels] * 2), changes).tolist() == [[0, 1, 1, -1, 1, 0], labels]


def test_the_points_move_with_the_picture():
    draws = torch.rand(50, DRAWS, generator=torch.Generator().manual_seed(0))
    draws[:, [augment.GAIN, augment.LIGHT]] = 0.5
    pictures, points, _ = augment.augment(ramps(50), FIVE.expand(50, -1, -1), draws, jitter=1, erase=0)
    found = sample(pictures, points[:, None])[:, :2, 0].mT
    torch.testing.assert_close(found, FIVE.expand(50, -1, -1), atol=1e-3, rtol=0)


@pytest.mark.parametrize(("code", "place"), [("1", (0.45, 0.25)), ("45", (0.3, 0.35)), ("12", (0.65, 0.75))])
def test_erasing_never_hides_an_au_and_leaves_its_label(code, place):
    count = 300
    draws = torch.rand(count, DRAWS, generator=torch.Generator().manual_seed(0))
    draws[:, augment.SHADE] = 0
    points = torch.cat([FIVE, tensor([[place]])], 1).expand(count, -1, -1)
    pictures, points, changes = augment.augment(torch.ones(count, 3, 32, 32), points, draws, jitter=1, erase=1)
    hidden = sample(pictures, points[:, None, 5:])[:, 0, 0, 0] < 0.3
    labels = Relabel((code,))(torch.ones(count, 1, dtype=torch.long), changes)[:, 0]
    assert hidden.sum() > 10
    assert (labels[hidden] == -1).all()
    assert (labels == 1).sum() > 10
