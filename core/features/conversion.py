"""The pretrained backbone, with its preprocessing and pooling, as an ONNX file that needs no torch to run."""

import logging
import warnings
from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn

from core.errors import InputError
from core.features.embedding import BACKBONE, BANDS, PIXELS
from core.files import publishing


class Bands(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone: Any = timm.create_model(BACKBONE, pretrained=True, img_size=PIXELS)
        config = timm.data.resolve_model_data_config(self.backbone)
        self.mean, self.spread = (nn.Buffer(255 * torch.tensor(config[name])) for name in ("mean", "std"))

    def forward(self, face: Tensor) -> Tensor:
        """(N, PIXELS, PIXELS, RGB) bytes to (N, bands, width). The outer columns are mostly background."""
        tokens = self.backbone.forward_features(((face.float() - self.mean) / self.spread).permute(0, 3, 1, 2))
        rows = tokens[:, 1:].unflatten(1, (8, 8))[:, :, 1:7].mean(2)
        return torch.stack([rows[:, top:bottom].mean(1) for top, bottom in BANDS], 1)


def convert_backbone(path: Path) -> None:
    try:
        network = Bands().eval()
    except (OSError, RuntimeError) as error:
        raise InputError(
            f"The face backbone {BACKBONE} could not be downloaded; connect to the internet once, "
            f"or copy {path.name} from another machine's models folder into {path.parent}."
        ) from error
    face = torch.zeros(1, PIXELS, PIXELS, 3, dtype=torch.uint8)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with publishing(path) as draft, warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network, (face,), draft, input_names=["face"], external_data=False, verbose=False)
