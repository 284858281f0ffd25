"""The five views of a face: itself, and four overlapping crops placed by five points.

Pictures are (B, 3, side, side) in 0..1, and points are fractions of the side. Left and right are the picture's.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from core.mafe.presets import Architecture

VIEWS = ("face", "left bottom", "left top", "right bottom", "right top")  # the order of Eq. 2
_PAST_NOSE = 0.08


class Views(NamedTuple):
    """One batch, as pictures or as the trunks' outputs."""

    face: Tensor  # (B, C, H, W)
    crops: Tensor | None  # (B, 4, C, h, w)
    detail: Tensor | None  # the face again, for SWIN-E


def resize(pictures: Tensor, size: int) -> Tensor:
    if pictures.shape[-1] == size:
        return pictures
    return F.interpolate(pictures, (size, size), mode="bilinear", antialias=pictures.shape[-1] > size)


def to_pictures(faces: Tensor, size: int) -> Tensor:
    """From (B, side, side, 3 or 1) uint8."""
    return resize(faces.permute(0, 3, 1, 2).float() / 255, size).expand(-1, 3, -1, -1)


def crop_boxes(points: Tensor) -> Tensor:
    """(B, 4, 4): left, top, right, bottom. Each runs from a corner past the nose and holds its eye or mouth corner."""
    eyes, nose, mouth = points[:, :2], points[:, 2], points[:, 3:]
    zero, one = torch.zeros_like(nose[:, 0]), torch.ones_like(nose[:, 0])

    # The limits keep a crop a fair part of the face when the landmarks have gone astray.
    def end(axis: int, held: Tensor) -> Tensor:
        return (torch.maximum(nose[:, axis], held) + _PAST_NOSE).clamp(0.3, 1)

    def start(axis: int, held: Tensor) -> Tensor:
        return (torch.minimum(nose[:, axis], held) - _PAST_NOSE).clamp(0, 0.7)

    below, above = end(1, eyes[..., 1].amax(1)), start(1, mouth[..., 1].amin(1))
    boxes = (
        (zero, above, end(0, mouth[..., 0].amin(1)), one),
        (zero, zero, end(0, eyes[..., 0].amin(1)), below),
        (start(0, mouth[..., 0].amax(1)), above, one, one),
        (start(0, eyes[..., 0].amax(1)), zero, one, below),
    )
    return torch.stack([torch.stack(box, 1) for box in boxes], 1)


def pixel_centres(size: int, device: torch.device) -> Tensor:
    """(size, size, 2): each pixel's x and y, as fractions of the side."""
    steps = (torch.arange(size, device=device) + 0.5) / size
    return torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)


def sample(pictures: Tensor, places: Tensor) -> Tensor:
    """Read the pictures at (B, H, W, 2) places; beyond the edge, the edge is repeated."""
    edge = 1 - 1 / pictures.shape[-1]  # clamped by hand, because MPS has no border padding
    return F.grid_sample(pictures, (2 * places - 1).clamp(-edge, edge), align_corners=False)


def cut_crops(pictures: Tensor, points: Tensor, size: int) -> Tensor:
    """(B, 4, 3, size, size), read in one call as a tall strip."""
    start, end = crop_boxes(points)[:, :, None, None].chunk(2, -1)
    places = start + (end - start) * pixel_centres(size, pictures.device)
    return sample(pictures, places.flatten(1, 2)).unflatten(2, (4, size)).transpose(1, 2)


def face_view(pictures: Tensor, shape: Architecture) -> Tensor:
    edge = round(shape.trim * pictures.shape[-1])
    return resize(F.pad(pictures, [-edge] * 4), shape.trunk.size)


def make_views(pictures: Tensor, points: Tensor, shape: Architecture) -> Views:
    return Views(
        face_view(pictures, shape),
        cut_crops(pictures, points, shape.crop_size) if shape.crop_size else None,
        resize(pictures, shape.detail.size) if shape.detail else None,
    )
