"""Which faces each step trains on. That depends on the seed and the step alone, so any run can be taken up anywhere."""

import math

import numpy as np
import torch
from torch import Tensor

from core.mafe.augment import DRAWS
from core.mafe.bundle import Bundle
from core.mafe.cache import TrunkCache
from core.mafe.devices import processes, rank
from core.mafe.presets import Preset

Batch = dict[str, Tensor]


class Batches:
    """`batches[step]` is this process's share. All are one size: an epoch's last batch is topped up from its first."""

    def __init__(self, bundle: Bundle, preset: Preset, cache: TrunkCache | None = None, known: int = 0) -> None:
        """`known` is the number of faces behind the model that this run starts from."""
        self.bundle, self.preset, self.cache = bundle, preset, cache
        self.size = processes() * math.ceil(min(preset.batch_size, len(bundle)) / processes())
        self.per_epoch = math.ceil(len(bundle) / self.size)
        # A floor for small sets, but a handful of faces need not be seen hundreds of times.
        epochs = max(preset.epochs, min(math.ceil(preset.min_steps / self.per_epoch), 4 * preset.epochs))
        self.epochs = math.ceil(epochs * max(preset.warm_share, 1 - known / len(bundle)))

    def __len__(self) -> int:
        return self.epochs * self.per_epoch

    def __getitem__(self, step: int) -> Batch:
        epoch, position = divmod(step, self.per_epoch)
        order = np.random.default_rng([self.preset.seed, 0, epoch]).permutation(len(self.bundle))
        share = slice(rank(), None, processes())
        rows = order.take(np.arange(self.size) + position * self.size, mode="wrap")[share]
        batch = {
            "aus": torch.from_numpy(self.bundle.aus[rows]).long(),
            "expressions": torch.from_numpy(self.bundle.expressions[rows]).long(),
        }
        if self.cache:
            return batch | self.cache.read(rows, (rows + epoch) % self.preset.copies)
        draws = np.random.default_rng([self.preset.seed, 1, step]).random((self.size, DRAWS), np.float32)
        return batch | {
            "faces": torch.from_numpy(self.bundle.faces[rows]),
            "points": torch.from_numpy(self.bundle.points[rows]).float(),
            "draws": torch.from_numpy(draws[share].copy()),
        }
