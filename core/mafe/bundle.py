"""Everything that training needs to know about the labelled faces, in a form that can travel to a bare host."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from core.errors import InputError
from core.files import publishing
from core.mafe import codes
from core.storage import reading

UNKNOWN = -1
_ARRAYS = ("faces", "points", "aus", "expressions")


def five_points(landmarks: np.ndarray) -> np.ndarray:
    """From dlib's (..., 68) landmarks as x + iy, the (..., 5, 2) points that place the crops."""
    parts = (slice(36, 42), slice(42, 48), [30], [48], [54])
    points = np.stack([landmarks[..., part].mean(-1) for part in parts], -1)
    return np.stack([points.real, points.imag], -1).astype(np.float32)


def check_faces(faces: np.ndarray) -> None:
    shape = faces.shape
    if faces.dtype != np.uint8 or len(shape) != 4 or shape[1] != shape[2] or shape[3] not in (1, 3):
        raise InputError(f"The faces are {faces.dtype} of shape {shape}; give uint8 of shape (N, side, side, 3 or 1).")


def check_points(points: np.ndarray, count: int) -> None:
    if points.shape != (count, 5, 2) or not np.isfinite(points).all():
        raise InputError(f"Each face needs five finite points; give an array of shape ({count}, 5, 2).")


@dataclass(frozen=True, eq=False)
class Bundle:
    """Aligned faces and whichever labels they have.

    faces:        (N, side, side, 3 or 1) uint8, RGB or grey, of any side
    points:       (N, 5, 2) x and y in pixels: the two eye centres, the nose tip, the two mouth corners
    aus:          (N, len(au_codes)) 1, 0 or UNKNOWN
    expressions:  (N,) an index into `expression_names`, or UNKNOWN
    au_codes:     "12", or "L12" and "R12" for columns that record one side
    """

    faces: np.ndarray
    points: np.ndarray
    aus: np.ndarray
    expressions: np.ndarray
    au_codes: tuple[str, ...]
    expression_names: tuple[str, ...]

    def __post_init__(self) -> None:
        check_faces(self.faces)
        check_points(self.points, len(self))
        for code in self.au_codes:
            codes.parse(code)
        if any(len(set(names)) < len(names) for names in (self.au_codes, self.expression_names)):
            raise InputError("An AU code or an expression is listed twice; list each once.")
        if self.aus.shape != (len(self), len(self.au_codes)) or not np.isin(self.aus, (UNKNOWN, 0, 1)).all():
            raise InputError("The AU labels do not fit; give 1, 0 or -1 (unknown) for each face and AU code.")
        allowed = np.arange(UNKNOWN, len(self.expression_names))
        if self.expressions.shape != (len(self),) or not np.isin(self.expressions, allowed).all():
            raise InputError("The expression labels do not fit; give each face a name's index, or -1 (unknown).")

    def __len__(self) -> int:
        return len(self.faces)

    def take(self, rows: np.ndarray | slice) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in _ARRAYS})

    @cached_property
    def keys(self) -> list[str]:
        """A digest of each face and its points. A face that is aligned anew gets a new key, so no cache goes stale."""
        pairs = zip(self.faces, self.points.astype(np.float32), strict=True)
        return [hashlib.sha256(face.tobytes() + points.tobytes()).hexdigest()[:32] for face, points in pairs]

    @cached_property
    def digest(self) -> str:
        content = [self.keys, self.aus.tolist(), self.expressions.tolist(), self.au_codes, self.expression_names]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()

    def save(self, folder: Path, part_bytes: int = 32 * 2**20) -> None:
        """Write `part-0.safetensors` and so on, each with at most `part_bytes` of arrays."""
        row_bytes = sum(getattr(self, name)[:1].nbytes for name in _ARRAYS)
        rows = max(1, part_bytes // max(1, row_bytes))
        starts = range(0, max(1, len(self)), rows)
        record = {"parts": len(starts), "digest": self.digest, "names": [self.au_codes, self.expression_names]}
        for old in folder.glob("part-*.safetensors"):
            old.unlink()
        for part, start in enumerate(starts):
            arrays = {name: np.ascontiguousarray(getattr(self, name)[start : start + rows]) for name in _ARRAYS}
            with publishing(folder / f"part-{part}.safetensors") as draft:
                save_file(arrays, draft, {"bundle": json.dumps(record)})

    @classmethod
    def load(cls, folder: Path) -> Self:
        remedy = "copy every part of the bundle again"
        first = folder / "part-0.safetensors"
        with reading(first, remedy), safe_open(first, "np") as file:
            record = json.loads(file.metadata()["bundle"])
        parts = []
        for part in range(record["parts"]):
            path = folder / f"part-{part}.safetensors"
            with reading(path, remedy):
                parts.append(load_file(path))
        au_codes, expression_names = map(tuple, record["names"])
        with reading(folder, remedy):
            arrays = {name: np.concatenate([part[name] for part in parts]) for name in _ARRAYS}
        bundle = cls(**arrays, au_codes=au_codes, expression_names=expression_names)
        if bundle.digest != record["digest"]:
            raise InputError(f"The parts in {folder} are damaged or come from different bundles; {remedy}.")
        return bundle
