"""Random flips, jitter and erasing, done on the device, and what they do to the AU labels.

All chance comes in as `draws`, one row of uniform numbers per face. A face is therefore changed in the same way however
the batch is split over processes, and after a resume.
"""

import math

import torch
from torch import Tensor, nn

from core.mafe import codes
from core.mafe.bundle import UNKNOWN
from core.mafe.presets import Preset
from core.mafe.views import Views, make_views, pixel_centres, sample, to_pictures

FLIP, TURN, ZOOM, SHIFT_X, SHIFT_Y, GAIN, LIGHT, ERASE, PATCH_X, PATCH_Y, PATCH_W, PATCH_H, SHADE = range(DRAWS := 13)


def plain_draws(count: int, *, flip: bool = False) -> Tensor:
    """The draws that leave faces as they are, or only mirror them."""
    draws = torch.full((count, DRAWS), 0.5)
    draws[:, ERASE] = 1
    draws[:, FLIP] = 0 if flip else 1
    return draws


def augment(
    pictures: Tensor, points: Tensor, draws: Tensor, *, jitter: float, erase: float
) -> tuple[Tensor, Tensor, Tensor]:
    """The new pictures and points, and (B, 3) changes: mirrored, upper face touched, lower face touched."""
    swing = (2 * draws - 1) * jitter
    flipped = draws[:, FLIP] < 0.5
    side = 1 - 2 * flipped.float()
    angle, zoom = swing[:, TURN] * math.radians(12), (swing[:, ZOOM] * 0.12).exp()[:, None, None]
    turn = torch.stack([side * angle.cos(), side * angle.sin(), -angle.sin(), angle.cos()], 1).view(-1, 2, 2)
    centre = 0.5 + 0.06 * swing[:, None, SHIFT_X : SHIFT_Y + 1]
    points = (points - 0.5) @ turn * zoom + centre

    grid = pixel_centres(pictures.shape[-1], pictures.device)
    places = ((grid.flatten(0, 1) - centre) / zoom) @ turn.mT + 0.5  # `turn` is orthogonal
    pictures = sample(pictures, places.unflatten(1, grid.shape[:2]))
    gain, light = swing[:, GAIN, None, None, None], swing[:, LIGHT, None, None, None]
    pictures = ((pictures - 0.5) * (0.3 * gain).exp() + 0.5 + 0.12 * light).clamp(0, 1)

    erased = draws[:, ERASE] < erase
    middle, reach = draws[:, PATCH_X : PATCH_Y + 1], 0.1 + 0.17 * draws[:, PATCH_W : PATCH_H + 1]
    patch = ((grid - middle[:, None, None]).abs() < reach[:, None, None]).all(-1) & erased[:, None, None]
    pictures = torch.where(patch[:, None], draws[:, SHADE, None, None, None], pictures)

    # The zones overlap between the eyes and the nose tip, and each is as wide as the picture, to err towards unknown.
    eyes, nose = points[:, :2, 1], points[:, 2, 1]
    upper = erased & (middle[:, 1] - reach[:, 1] < torch.maximum(nose, eyes.amax(1)))
    lower = erased & (middle[:, 1] + reach[:, 1] > (eyes.amin(1) + nose) / 2)
    return pictures, points, torch.stack([flipped, upper, lower], 1)


def augmented_views(faces: Tensor, points: Tensor, draws: Tensor, preset: Preset) -> tuple[Views, Tensor]:
    """From a bundle's faces and points to the network's input, and the changes made."""
    pictures = to_pictures(faces, preset.architecture.face_size)
    points = points.float() / faces.shape[1]
    pictures, points, changes = augment(pictures, points, draws, jitter=preset.jitter, erase=preset.erase)
    return make_views(pictures, points, preset.architecture), changes


class Relabel(nn.Module):
    """Keeps (B, AUs) labels true of the changed pictures."""

    mirror: Tensor
    zones: Tensor

    def __init__(self, au_codes: tuple[str, ...]) -> None:
        super().__init__()
        columns = {code: column for column, code in enumerate(au_codes)}
        mirror = [columns.get(codes.mirrored(code), UNKNOWN) for code in au_codes]
        self.register_buffer("mirror", torch.tensor(mirror, dtype=torch.long))
        self.register_buffer("zones", torch.tensor([codes.zones(code) for code in au_codes]).bool().view(-1, 2))

    def forward(self, aus: Tensor, changes: Tensor) -> Tensor:
        mirrored = aus[:, self.mirror].masked_fill(self.mirror == UNKNOWN, UNKNOWN)
        aus = torch.where(changes[:, :1], mirrored, aus)
        # Absent AUs become unknown too, or the network would learn that a covered AU is an absent one.
        return aus.masked_fill((changes[:, None, 1:] & self.zones).any(-1), UNKNOWN)
