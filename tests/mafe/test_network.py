from dataclasses import replace

import pytest
import torch

from core.mafe.batches import Batches
from core.mafe.learner import Objective
from core.mafe.losses import TERMS
from core.mafe.network import Network
from core.mafe.presets import PAPER
from core.mafe.pyramid import Template
from core.mafe.views import Views
from tests.mafe.examples import CODES, toy_faces


def millions(*parts):
    return sum(parameter.numel() for part in parts for parameter in part.parameters()) / 1e6


def objective(preset):
    torch.manual_seed(0)
    return Objective(Network(preset, 3, 2, pretrained=True), preset, CODES, None)


def test_the_paper_preset_has_the_papers_size():
    with torch.device("meta"):
        network = Network(PAPER, 0, 8, pretrained=False)
    assert (network.trunk.width, network.trunk.side) == (256, 14)
    assert network.pyramid.position.shape == (1, 512, 7, 7)
    assert millions(network.trunk) == pytest.approx(17.6, abs=0.1)
    assert millions(network.trunk, network.pyramid) == pytest.approx(41, abs=1)
    assert millions(network.detail) == pytest.approx(27.5, abs=0.1)
    assert millions(network) == pytest.approx(70, abs=1)


@pytest.mark.parametrize(
    "changes",
    [{}, {"template": 0}, {"frozen": True}, {"crop_size": None}, {"detail": None}, {"crop_size": None, "detail": None}],
)
@pytest.mark.parametrize("consistency_weight", [2, 0])
def test_every_trainable_part_gets_a_gradient(tiny, changes, consistency_weight):
    preset = replace(tiny.with_architecture(**changes), consistency_weight=consistency_weight, margin=0.5)
    losses = objective(preset)
    losses(Batches(toy_faces(), preset)[0])[0].backward()
    for name, parameter in losses.network.named_parameters():
        is_frozen = "frozen" in changes and name.startswith(("trunk.", "detail."))
        assert parameter.grad is None if is_frozen else parameter.grad.any(), name


def test_an_unknown_label_gives_its_head_no_gradient(tiny):
    batch = Batches(toy_faces(), tiny)[0]
    batch["aus"][:, 0] = batch["expressions"][:] = -1
    losses = objective(tiny)
    losses(batch)[0].backward()
    assert losses.network.heads.weight.grad.any(1).tolist() == [False, True, True, False, False]


def test_unknown_labels_give_no_gradient_anywhere(tiny):
    batch = Batches(toy_faces(), tiny)[0]
    batch["aus"][:] = batch["expressions"][:] = -1
    losses = objective(tiny)
    terms = dict(zip(TERMS, losses(batch), strict=True))
    (terms["aus"] + terms["expression"] + terms["smoothed"]).backward()
    assert not any(parameter.grad.any() for parameter in losses.parameters() if parameter.grad is not None)


def test_only_the_whole_face_reaches_the_classifier(tiny):
    network, face = objective(tiny).network.eval(), torch.rand(2, 3, 32, 32)
    first, second = (
        network(network.look(Views(face, torch.rand(2, 4, 3, 32, 32), torch.rand(2, 3, 16, 16)))) for _ in range(2)
    )
    torch.testing.assert_close((first.aus, first.expressions), (second.aus, second.expressions))
    assert not torch.allclose(first.fused, second.fused)


def test_the_template_is_blind_to_what_all_faces_share():
    template, grids = Template(4, 3, 8, 1.0), torch.randn(20, 4, 3, 3) * torch.tensor([1, 2, 3, 4]).view(4, 1, 1)
    readings = []
    for shared in (0, 3 * torch.randn(4, 3, 3)):
        template.measure(grids + shared)
        readings.append(template(grids + shared, torch.nn.Identity())[0])
    torch.testing.assert_close(*readings)
    torch.testing.assert_close(readings[0].std((0, 2, 3)), torch.ones(4))


def test_the_five_views_are_one_batch(tiny):
    losses, sizes = objective(tiny), []
    losses.network.trunk.register_forward_pre_hook(lambda _, inputs: sizes.append(len(inputs[0])))
    losses(Batches(toy_faces(), tiny)[0])
    assert sizes == [5 * 8]
