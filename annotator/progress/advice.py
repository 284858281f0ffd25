"""When to stop: the budget is spent, the target is reached, or predictions have stabilised."""

from annotator.progress.quality import TargetProgress
from annotator.settings import Settings
from core.metrics import mean
from core.stopping import STABLE, WINDOW, has_stabilised


def advise(settings: Settings, labels: int, targets: list[TargetProgress], stability: list[float]) -> tuple[bool, str]:
    """Whether to stop, and why."""
    reason = _reason_to_stop(settings, labels, targets, stability)
    if reason:
        advice = reason
    elif len(stability) < WINDOW:
        advice = f"Go on coding: it takes {WINDOW + 1} rounds to tell whether predictions have stabilised."
    else:
        advice = f"Go on coding: successive models agree at {min(stability):.2f}, and are stable from {STABLE}."
    unseen = [target.name for target in targets if not target.learned]
    return bool(reason), advice + (f" Not learned yet: {', '.join(unseen)}." if unseen and labels else "")


def _reason_to_stop(
    settings: Settings, labels: int, targets: list[TargetProgress], stability: list[float]
) -> str | None:
    if settings.budget and labels >= settings.budget:
        return f"The budget of {settings.budget:,} training labels is spent."
    measured = [target.f1.value for target in targets if target.f1]
    if settings.target_f1 and len(measured) > len(targets) / 2 and mean(measured) >= settings.target_f1:
        return (
            f"The target is reached: mean F1 is {mean(measured):.2f} over the {len(measured)} of {len(targets)} "
            "that have enough held-out positives."
        )
    if has_stabilised(stability):
        return "Predictions have stabilised, so more labels of these people will change little."
    return None
