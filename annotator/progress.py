"""How far a study has come. Quality figures rest on uniformly drawn held-out faces alone."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from annotator.learner import Snapshot, sample
from annotator.verdicts import key_of
from core import stopping
from core.classifiers import Classifiers, Prediction
from core.classifiers.scores import decided_scores, presence_in
from core.evaluation import au_figures
from core.facs import EXPRESSIONS
from core.labels import UNKNOWN, Labels
from core.metrics import LEAST_POSITIVES, Estimate, average_precision, estimate, f1, mean, resamples
from core.queries import Question

_CURVE_POINTS = 8
_STOP_SET = 3000
_LONGEST_LOOK_S = 120
"""A coder who takes longer over one frame has been away."""


@dataclass(frozen=True)
class TargetProgress:
    """An AU or an expression."""

    name: str
    description: str
    positives: int
    """Among the training labels."""
    learned: bool
    held_out_positives: int
    ap: Estimate | None
    """None with too few held-out positives, as is `f1`."""
    f1: Estimate | None
    curve: list[tuple[int, float, float]]
    """Training labels, AP and F1, all on today's held-out labels."""


@dataclass(frozen=True)
class Pace:
    labels: int
    """Those that were timed on the coding screen."""
    median_seconds: float
    minutes: float


@dataclass(frozen=True)
class ProgressReport:
    training_labels: int
    held_out_labels: int
    new_people: bool
    """Whether the held-out faces are of people whom the models never saw."""
    caveat: str
    aus: list[TargetProgress]
    expressions: list[TargetProgress]
    emotion_table: str | None
    """The table that expressions were derived by, or None if coders labelled them."""
    neediest: list[str]
    """The targets that most need labels, in order."""
    pace: Pace | None
    stability: list[float]
    """How well each of the last few rounds' models agrees with the one before."""
    stop: bool
    advice: str


def progress(snapshot: Snapshot) -> ProgressReport:
    labelled, classifiers, catalogue = snapshot.labelled, snapshot.classifiers, snapshot.catalogue
    drawn = catalogue.rows({key_of(pick) for pick in snapshot.picks if pick.draw == "uniform"})
    test = snapshot.labels_of(
        np.intersect1d(np.intersect1d(drawn, catalogue.measuring), np.array(list(snapshot.verdicts), np.intp))
    )
    history = _History(snapshot)
    sizes = np.unique(np.geomspace(min(20, len(labelled)) or 1, len(labelled) or 1, _CURVE_POINTS).round().astype(int))
    predictions = {int(size): history.at(size).predict(test.faces) for size in sizes if len(test) and len(labelled)}
    aus, expressions = _targets(snapshot, test, predictions)
    targets = Question(snapshot.pool, labelled, classifiers).targets
    stability = history.agreements()
    new_people = bool(catalogue.of_held_subject.any())
    second = classifiers.expressions
    stop, advice = _advice(snapshot, aus or expressions, stability)
    return ProgressReport(
        training_labels=len(labelled),
        held_out_labels=len(test),
        new_people=new_people,
        caveat=_caveat(snapshot, new_people),
        aus=aus,
        expressions=expressions,
        emotion_table=second.table if second else None,
        neediest=[target.name for target in sorted(targets, key=lambda target: -target.shortfall)],
        pace=_pace(snapshot),
        stability=stability,
        stop=stop,
        advice=advice,
    )


class _History:
    """The classifiers as they would have been after the first so many labels, in today's space."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._pool = snapshot.pool.take(sample(np.arange(len(snapshot.pool)), _STOP_SET, 0))

    def at(self, size: int) -> Classifiers:
        if size == len(self._snapshot.labelled):
            return self._snapshot.classifiers
        return Classifiers.fit(self._pool, self._snapshot.labelled.take(np.arange(size)), for_any_face=False)

    def agreements(self) -> list[float]:
        """A step is a round, or a twentieth of the labels if that is more: twenty labels never move a large model."""
        count = len(self._snapshot.labelled)
        step = max(self._snapshot.settings.round_size, count // 20)
        sizes = [size for size in range(count - stopping.WINDOW * step, count + 1, step) if size > 0]
        return [stopping.agreement(*pair) for pair in pairwise(self.at(size).predict(self._pool) for size in sizes)]


def _targets(
    snapshot: Snapshot, test: Labels, predictions: dict[int, Prediction]
) -> tuple[list[TargetProgress], list[TargetProgress]]:
    scheme, answers, classifiers = snapshot.scheme, snapshot.labelled.answers, snapshot.classifiers
    weights = resamples(test.folds)
    decided = {size: presence_in(decided_scores(each.aus, scheme), scheme) for size, each in predictions.items()}
    aus = []
    if not len(answers) or not np.isnan(answers.present).all():
        for column, au in enumerate(scheme.aus):
            said = {
                size: (each.aus.probability[:, column], decided[size][:, column]) for size, each in predictions.items()
            }
            figures = _figures(test.answers.present[:, column], said, weights)
            positives = int(np.nansum(answers.present[:, column]))
            aus.append(
                TargetProgress(f"AU{au}", scheme.codebook[au].name, positives, au in classifiers.learned, *figures)
            )
    derived = answers.expressions_are_derived
    trained, truth = (each.derived if derived else each.expression for each in (answers, test.answers))
    expressions = []
    for index in classifiers.expressions.classes if classifiers.expressions else ():
        said = {size: (each.expressions[:, index], each.expression == index) for size, each in predictions.items()}
        figures = _figures(np.where(truth == UNKNOWN, np.nan, truth == index), said, weights)
        expressions.append(TargetProgress(EXPRESSIONS[index], "", int((trained == index).sum()), True, *figures))
    return aus, expressions


def _figures(
    truth: np.ndarray, said: dict[int, tuple[np.ndarray, np.ndarray]], weights: np.ndarray
) -> tuple[int, Estimate | None, Estimate | None, list[tuple[int, float, float]]]:
    """`said` holds probabilities and decisions by the number of training labels."""
    positives, known = int(np.nansum(truth)), ~np.isnan(truth)
    if positives < LEAST_POSITIVES or not said or np.isnan(said[max(said)][0]).all():
        return positives, None, None, []
    curve = [
        (size, *au_figures(chance[:, None], decided[:, None], truth[:, None])[0].tolist())
        for size, (chance, decided) in said.items()
    ]
    chance, decided = said[max(said)]
    present, weights = truth[known] == 1, weights[:, known]
    ap = estimate(curve[-1][1], average_precision(present, np.nan_to_num(chance[known]), weights), positives)
    return positives, ap, estimate(curve[-1][2], f1(present, decided[known], weights), positives), curve


def _pace(snapshot: Snapshot) -> Pace | None:
    seconds = [label.milliseconds / 1000 for label in snapshot.records if label.kind == "label" and label.milliseconds]
    if not seconds:
        return None
    return Pace(len(seconds), float(np.median(seconds)), float(np.minimum(seconds, _LONGEST_LOOK_S).sum() / 60))


def _caveat(snapshot: Snapshot, new_people: bool) -> str:
    if not len(snapshot.catalogue.measuring):
        return "No face is held out yet, so there are no quality figures."
    caveat = (
        f"Measured on frames drawn at random from held-out {'subjects' if new_people else 'stretches or pictures'}."
    )
    if not new_people:
        caveat += " These may show the people that the models trained on, so the figures do not show how they do on new people."
    caveat += f" An AU counts as present from intensity {snapshot.scheme.threshold}."
    return caveat + (" The faces are synthetic." if snapshot.settings.synthetic else "")


def _advice(snapshot: Snapshot, targets: list[TargetProgress], stability: list[float]) -> tuple[bool, str]:
    settings, count = snapshot.settings, len(snapshot.labelled)
    unseen = [target.name for target in targets if not target.learned]
    measured = [target.f1 for target in targets if target.f1]
    gaps = f" Not learned yet: {', '.join(unseen)}." if unseen and count else ""
    if settings.budget and count >= settings.budget:
        return True, f"The budget of {settings.budget:,} training labels is spent.{gaps}"
    if (
        settings.target_f1
        and len(measured) > len(targets) / 2
        and (reached := mean([each.value for each in measured])) >= settings.target_f1
    ):
        rest = (
            f" {len(targets) - len(measured)} others have too few held-out positives to tell."
            if len(measured) < len(targets)
            else ""
        )
        return (
            True,
            f"The target is reached: mean F1 is {reached:.2f} over the {len(measured)} that can be measured.{rest}{gaps}",
        )
    if stopping.has_stabilised(stability):
        return True, f"Predictions have stabilised, so more labels of these people will change little.{gaps}"
    if len(stability) < stopping.WINDOW:
        return (
            False,
            f"Go on coding: it takes {stopping.WINDOW + 1} rounds to tell whether predictions have stabilised.{gaps}",
        )
    return (
        False,
        f"Go on coding: successive models agree at {min(stability):.2f}, and are stable from {stopping.STABLE}.{gaps}",
    )
