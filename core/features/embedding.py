"""DINOv2's patch tokens, pooled over bands of the face. Always in single precision, so that studies agree."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from core.media.kinds import Picture
from core.weights import models_folder

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

BACKBONE = "vit_small_patch14_dinov2.lvd142m"
"""By Meta AI, under the Apache 2.0 licence."""
PIXELS = 112
BANDS = ((0, 2), (2, 3), (3, 5), (5, 6), (6, 8))
"""Rows of the 8 x 8 patches: brow, eyes, nose and cheeks, mouth, chin."""
WIDTH = 384


def embed(face: Picture) -> NDArray[np.float32]:
    """len(BANDS) x WIDTH values for a face of PIXELS a side."""
    return _session().run(None, {"face": face[None]})[0][0]


def network_file() -> Path:
    """The backbone as ONNX. The first call on a machine downloads and converts it; later ones need no network."""
    path = models_folder() / f"{BACKBONE}.bands-{PIXELS}.onnx"
    if not path.is_file():
        from core.features.conversion import convert_backbone

        convert_backbone(path)
    return path


@cache
def _session() -> "InferenceSession":
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # There is a process for each core.
    return onnxruntime.InferenceSession(network_file(), options, providers=["CPUExecutionProvider"])
