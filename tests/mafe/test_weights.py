import subprocess
import sys
from dataclasses import replace

import pytest
import timm
import torch
from safetensors.torch import load_file, save_file

from core.errors import InputError
from core.mafe.ir50 import IResNet50
from core.mafe.presets import PAPER, Trunk
from core.mafe.trunks import TrunkNetwork
from core.mafe.weights import fetch_weights
from tests.mafe.examples import toy_faces, train

RESNET = Trunk("test_resnet.r160_in1k", 32)
MISFITS = {
    "missing": lambda weights, key: {name: value for name, value in weights.items() if name != key},
    "extra": lambda weights, _: weights | {"output_layer.weight": torch.zeros(1)},
    "reshaped": lambda weights, key: weights | {key: torch.zeros(3)},
    "prefixed": lambda weights, _: {f"module.{name}": value for name, value in weights.items()},
}


def build(trunk):
    return TrunkNetwork(trunk, pretrained=True, frozen=False, drop_path=0)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in for the model hub, which serves what is put in this list, once each."""
    stock = []

    def download(*_, **__):
        if not stock:
            raise ConnectionError
        return stock.pop()

    monkeypatch.setattr("timm.models._builder.load_state_dict_from_hf", download)
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    return stock


def test_ir50_is_never_left_random(tmp_path):
    with pytest.raises(InputError, match="IR-50 needs face-pretrained weights"):
        train(toy_faces(), PAPER, tmp_path)


def test_a_trunk_that_cannot_be_downloaded_is_never_left_random(hub):
    with pytest.raises(InputError, match="could not be downloaded"):
        build(RESNET)


def test_weights_are_downloaded_once(hub):
    weights = timm.create_model(RESNET.name).state_dict()
    hub.append(dict(weights))
    for _ in range(2):
        assert torch.equal(build(RESNET).body.bn1.weight, weights["bn1.weight"])
        assert torch.equal(build(RESNET).body.conv1[0].weight, weights["conv1.0.weight"].half().float())


def test_fetched_weights_serve_a_host_with_no_network(hub, tiny, tmp_path):
    hub.append(timm.create_model(RESNET.name).state_dict())
    preset = tiny.with_architecture(trunk=RESNET, merge=1)
    assert fetch_weights(preset, tmp_path / "weights") == preset.with_weights_folder(tmp_path / "weights")
    assert all(train(toy_faces(), fetch_weights(preset, tmp_path / "weights"), tmp_path).record.learned)


@pytest.mark.parametrize("misfit", MISFITS)
def test_mismatched_keys_in_a_timm_trunk_are_refused(tiny, tmp_path, misfit):
    trunk = tiny.architecture.trunk
    save_file(MISFITS[misfit](load_file(trunk.weights), "blocks.0.mlp.fc1.weight"), tmp_path / "own")
    with pytest.raises(InputError, match="does not fit test_vit"):
        build(replace(trunk, weights=str(tmp_path / "own")))


@pytest.fixture
def short_ir50(monkeypatch):
    monkeypatch.setattr("core.mafe.ir50._STAGES", ((64, 1), (8, 2)))
    return IResNet50().state_dict()


@pytest.mark.parametrize("misfit", MISFITS)
def test_mismatched_keys_in_ir50_are_refused(short_ir50, tmp_path, misfit):
    save_file(MISFITS[misfit](short_ir50, "body.1.res_layer.1.weight"), tmp_path / "own")
    with pytest.raises(InputError, match="does not fit IR-50"):
        build(PAPER.with_trunk_weights(tmp_path / "own", "RGB").architecture.trunk)


def test_own_weights_get_their_own_channel_order(short_ir50, tmp_path):
    save_file(short_ir50, tmp_path / "own")
    rgb, bgr = (
        build(PAPER.with_trunk_weights(tmp_path / "own", order).architecture.trunk).eval() for order in ("RGB", "BGR")
    )
    pictures = torch.rand(1, 3, 16, 16)
    torch.testing.assert_close(rgb.body.state_dict(), short_ir50)
    torch.testing.assert_close(bgr(pictures), rgb(pictures.flip(1)))


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 a pickle", b"\x02\0\0\0\0\0\0\0{}"])
def test_a_file_without_weights_is_refused(tmp_path, content):
    (tmp_path / "own").write_bytes(content)
    with pytest.raises(InputError, match="as a safetensors file"):
        build(replace(RESNET, weights=str(tmp_path / "own")))


def test_it_runs_on_a_bare_host():
    absent = ["av", "dlib", "onnxruntime", "pandas", "platformdirs", "pooch", "scipy", "sklearn", "sqlalchemy"]
    script = f"import sys; sys.modules |= dict.fromkeys({absent}); import core.mafe.__main__, benchmarks.mafe.__main__"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
