"""Eq. 8 to 11, and the AU loss.

Every term is a sum over the faces divided by their number, labelled or not. The mean over equal parts of a batch is
then the batch's own loss, so that processes and smaller batches add up exactly.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from core.mafe.bundle import UNKNOWN
from core.mafe.network import Outputs
from core.mafe.presets import Preset

TERMS = ("total", "aus", "expression", "smoothed", "region_bias", "consistency")


def consistency_loss(fused: Tensor, feature: Tensor) -> Tensor:
    """Eq. 8. The norm of a scalar is its absolute value."""
    return (fused - feature).abs().mean()


def region_bias_loss(view_weights: Tensor, margin: float) -> Tensor:
    """Eq. 9: some crop should outweigh the whole face by the margin."""
    return (margin - (view_weights[:, 1:].amax(1) - view_weights[:, 0])).relu().mean()


def expression_loss(logits: Tensor, labels: Tensor, smoothing: float = 0.0) -> Tensor:
    """Eq. 10, which is L_cls when there is no smoothing."""
    if not logits.shape[1]:
        return logits.sum()
    return F.cross_entropy(logits, labels, ignore_index=UNKNOWN, label_smoothing=smoothing, reduction="none").mean()


def au_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """The negative log-likelihood of a face's known AUs. A mean over AUs would be too faint to stand up to Eq. 8."""
    losses = F.binary_cross_entropy_with_logits(logits, (labels == 1).float(), reduction="none")
    return (losses * (labels != UNKNOWN)).sum(1).mean()


def loss_terms(outputs: Outputs, aus: Tensor, expressions: Tensor, preset: Preset) -> Tensor:
    """The values of TERMS. The total is Eq. 11 plus the AU loss."""
    zero = outputs.feature.new_zeros(())
    coded = au_loss(outputs.aus, aus)
    plain = expression_loss(outputs.expressions, expressions)
    smoothed = expression_loss(outputs.expressions, expressions, preset.smoothing)
    bias = zero if outputs.view_weights is None else region_bias_loss(outputs.view_weights, preset.margin)
    consistency = zero if outputs.fused is None else consistency_loss(outputs.fused, outputs.feature)
    total = (
        coded
        + plain
        + preset.smoothing_weight * smoothed
        + preset.region_bias_weight * bias
        + preset.consistency_weight * consistency
    )
    return torch.stack([total, coded, plain, smoothed, bias, consistency])
