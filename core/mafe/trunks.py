"""Pretrained trunks behind one interface: pictures in 0..1 go in, a grid of features comes out."""

from pathlib import Path
from typing import Any

import timm
import torch
from safetensors.torch import load_file, save_file
from timm.layers import DropPath
from torch import Tensor, nn

from core.errors import InputError
from core.mafe.files import publishing, reading
from core.mafe.ir50 import IResNet50
from core.mafe.presets import IR50, Trunk


class TrunkNetwork(nn.Module):
    """(B, 3, size, size) to (B, `width`, `side`, `side`).

    `pretrained=False` is for callers that go on to load a trained model, or that only count and time.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, trunk: Trunk, *, pretrained: bool, frozen: bool, drop_path: float) -> None:
        super().__init__()
        self.trunk, self.frozen = trunk, frozen
        self.body: Any
        if trunk.name == IR50:
            self.body, mean, std = _ir50(trunk, pretrained), (0.5,) * 3, (0.5,) * 3
        else:
            self.body = _timm_model(trunk, pretrained, 0 if frozen else drop_path)
            self.taps = self.body.prune_intermediate_layers(list(trunk.taps), prune_head=True)
            mean, std = self.body.pretrained_cfg["mean"], self.body.pretrained_cfg["std"]
        self.register_buffer("mean", torch.tensor(mean).view(3, 1, 1), persistent=False)
        self.register_buffer("std", torch.tensor(std).view(3, 1, 1), persistent=False)
        if frozen:
            self.requires_grad_(False)
            # Saved models and bundled weights hold half precision; rounding now makes every copy compute the same.
            for parameter in self.parameters():
                parameter.copy_(parameter.half())
        with torch.no_grad():
            _, self.width, self.side, _ = self.eval()(torch.zeros(1, 3, trunk.size, trunk.size)).shape
        self.train()

    def train(self, mode: bool = True) -> "TrunkNetwork":
        return super().train(mode and not self.frozen)

    def forward(self, pictures: Tensor) -> Tensor:
        pictures = (pictures - self.mean) / self.std
        if self.trunk.channels == "BGR":
            pictures = pictures.flip(1)
        pictures = pictures.contiguous(memory_format=torch.channels_last)
        if self.trunk.name == IR50:
            return self.body(pictures)
        grids = self.body.forward_intermediates(pictures, indices=self.taps, norm=True, intermediates_only=True)
        return torch.cat(grids, 1)


def export_weights(trunk: Trunk, folder: Path) -> None:
    """Write a timm trunk's starting weights in half precision, for `Preset.with_weights_folder` on another host."""
    weights = timm.create_model(trunk.name, pretrained=True, num_classes=0).state_dict()
    halved = {key: value.half() if value.is_floating_point() else value for key, value in weights.items()}
    with publishing(folder / f"{trunk.name}.safetensors") as draft:
        save_file(halved, draft)


def _ir50(trunk: Trunk, pretrained: bool) -> IResNet50:
    body = IResNet50()
    if not pretrained:
        return body
    if not trunk.weights:
        raise InputError("IR-50 needs face-pretrained weights; supply a safetensors file, or use the gpu or cpu preset.")
    weights, wanted = _read_weights(Path(trunk.weights)), body.state_dict()
    misfits = [
        key
        for key in sorted(weights.keys() | wanted.keys())
        if key not in weights or key not in wanted or weights[key].shape != wanted[key].shape
    ]
    if misfits:
        raise InputError(
            f"{trunk.weights} does not fit IR-50 in {len(misfits)} keys, the first being {misfits[0]}; "
            "supply exactly input_layer and body.0 to body.20."
        )
    body.load_state_dict(weights)
    return body


def _timm_model(trunk: Trunk, pretrained: bool, drop_path: float) -> nn.Module:
    if not timm.is_model(trunk.name):
        raise InputError(f"timm has no model called {trunk.name}; choose one from timm.list_pretrained().")
    options = dict(trunk.options)
    if timm.models.get_pretrained_cfg_value(trunk.name, "fixed_input_size"):
        options["img_size"] = trunk.size
    if drop_path:
        options["drop_path_rate"] = drop_path
    if pretrained and trunk.weights:
        options["pretrained_cfg_overlay"] = {"state_dict": _read_weights(Path(trunk.weights)), "custom_load": False}
    try:
        body = timm.create_model(trunk.name, pretrained=pretrained, num_classes=0, **options)
    except Exception as error:  # the hub client's errors share no base class
        if not pretrained:
            raise
        if trunk.weights:
            raise InputError(f"{trunk.weights} does not fit {trunk.name}; supply that model's weights.") from error
        raise InputError(
            f"The weights of {trunk.name} could not be downloaded; connect once, or supply a folder that holds them."
        ) from error
    # timm ramps the rate up with depth, which would make torch.compile treat every block as a new graph.
    for module in body.modules():
        if isinstance(module, DropPath):
            module.drop_prob = drop_path
    return body


def _read_weights(path: Path) -> dict[str, Tensor]:
    with reading(path, "supply the trunk's weights as a safetensors file"):
        weights = load_file(path)
    if not weights:  # timm would take an empty dictionary as leave to download its own
        raise InputError(f"{path} holds no weights; supply the trunk's weights as a safetensors file.")
    return {key: value.float() if value.is_floating_point() else value for key, value in weights.items()}
