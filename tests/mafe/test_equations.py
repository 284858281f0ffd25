"""Each equation of the paper, against numbers worked out by hand or in plain NumPy."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import tensor

from core.mafe.losses import TERMS, au_loss, consistency_loss, expression_loss, loss_terms, region_bias_loss
from core.mafe.network import Fusion, Network, Outputs, ViewWeights, crucial_feature
from core.mafe.presets import PAPER
from core.mafe.views import Views

LOGITS = tensor([[1.0, 2.0, 5.0], [4.0, 2.0, 2.0]]).log()  # so the probabilities are eighths
PLAIN = -(math.log(5 / 8) + math.log(2 / 8)) / 2
UNIFORM = -(math.log(1 * 2 * 5 / 8**3) + math.log(4 * 2 * 2 / 8**3)) / 6


def sigmoid(values):
    return 1 / (1 + np.exp(-values))


def linear(layer, values):
    return values @ layer.weight.detach().numpy().T + layer.bias.detach().numpy()


def squeeze_excite(gate, values):
    return values * sigmoid(linear(gate.excite, np.maximum(linear(gate.squeeze, values), 0)))


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("crop_size", [32, 16])
def test_eq_1_to_3_each_view_goes_through_the_same_network_in_order(tiny, crop_size):
    trunk = tiny.architecture.trunk
    trunk = replace(trunk, options=trunk.options | {"dynamic_img_size": True})
    network = Network(tiny.with_architecture(trunk=trunk), 3, 2, pretrained=True).eval()
    views = Views(torch.rand(2, 3, 32, 32), torch.rand(2, 4, 3, crop_size, crop_size), torch.rand(2, 3, 16, 16))
    features, attentions = network.encode(network.look(views))
    for index, view in enumerate([views.face, *views.crops.unbind(1)]):
        torch.testing.assert_close((features[:, index], attentions[:, index]), network.pyramid(network.trunk(view)))


def test_eq_4_and_5_give_one_weight_for_each_view():
    weigh, attentions = ViewWeights(16), torch.randn(3, 5, 16)
    expected = sigmoid(linear(weigh.score, squeeze_excite(weigh.gate, attentions.numpy())))[..., 0]
    np.testing.assert_allclose(weigh(attentions).detach(), expected, atol=1e-6)


def test_eq_6_takes_the_heaviest_of_all_five_views():
    features = torch.arange(20.0).view(2, 5, 2)
    weights = tensor([[0.9, 0.1, 0.2, 0.3, 0.4], [0.5, 0.1, 0.2, 0.7, 0.6]])
    assert crucial_feature(features, weights).tolist() == [[0, 1], [16, 17]]


def test_eq_7_gates_the_joined_features():
    fusion, crucial, detail = Fusion(16, 24), torch.randn(3, 16), torch.randn(3, 24)
    expected = linear(fusion.project, squeeze_excite(fusion.gate, np.hstack([crucial.numpy(), detail.numpy()])))
    np.testing.assert_allclose(fusion(crucial, detail).detach(), expected, atol=1e-6)


def test_eq_8_is_the_mean_absolute_difference():
    assert consistency_loss(tensor([[1.0, -2.0], [0.0, 4.0]]), tensor([[4.0, 2.0], [0.0, 3.0]])) == (3 + 4 + 0 + 1) / 4


@pytest.mark.parametrize(
    ("weights", "loss"),
    [([0.9, 0.1, 0.6, 0.2, 0.3], 0.32), ([0.5, 0.1, 0.2, 0.3, 0.51], 0.01), ([0.5, 0.8, 0.1, 0.1, 0.1], 0)],
)
def test_eq_9_compares_the_face_with_its_best_crop(weights, loss):
    assert region_bias_loss(tensor([weights]), 0.02).item() == pytest.approx(loss, abs=1e-6)


def test_eq_10_mixes_the_label_with_the_uniform_distribution():
    assert expression_loss(LOGITS, tensor([2, 1])).item() == pytest.approx(PLAIN)
    assert expression_loss(LOGITS, tensor([2, 1]), 0.2).item() == pytest.approx(0.8 * PLAIN + 0.2 * UNIFORM)


def test_the_au_loss_counts_known_labels_only():
    logits = tensor([[3.0, 4.0, 9.0], [1.0, 7.0, 7.0]]).log()  # odds
    expected = -(math.log(3 / 4) + math.log(1 / 5) + math.log(1 / 2)) / 2
    assert au_loss(logits, tensor([[1, 0, -1], [0, -1, -1]])).item() == pytest.approx(expected)


def test_eq_11_has_the_papers_weights():
    view_weights = tensor([[0.9, 0.1, 0.6, 0.2, 0.3]] * 2)
    outputs = Outputs(torch.zeros(2, 1), LOGITS, torch.zeros(2, 4), torch.full((2, 4), 0.25), view_weights)
    terms = loss_terms(outputs, tensor([[1], [0]]), tensor([2, 1]), PAPER)
    smoothed = 0.8 * PLAIN + 0.2 * UNIFORM
    assert dict(zip(TERMS, terms.tolist(), strict=True)) == pytest.approx(
        {
            "total": math.log(2) + PLAIN + 2 * smoothed + 1 * 0.32 + 2 * 0.25,
            "aus": math.log(2),
            "expression": PLAIN,
            "smoothed": smoothed,
            "region_bias": 0.32,
            "consistency": 0.25,
        }
    )
