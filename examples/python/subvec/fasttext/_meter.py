"""What get_meter() returns: a test set's scores, and curves of precision against recall."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from .._classify import Verdict

Doubles = NDArray[np.float64]

_NOT_PREDICTED = -1.0  # the score of a true label that was not among the best k


class Meter:
    def __init__(self, verdicts: Iterable[Verdict]) -> None:
        self._scores: dict[str, list[tuple[float, bool]]] = {}
        for ranking, own in verdicts:
            scores = dict.fromkeys(own, _NOT_PREDICTED) | dict(ranking) if own else {}
            for label, score in scores.items():
                self._scores.setdefault(label, []).append((min(score, 1), label in own))

    def score_vs_true(self, label: str | None) -> tuple[Doubles, Doubles]:
        """Each score in rising order, and 1 or 0 for whether the label was right."""
        lists = [self._scores.get(label, [])] if label else self._scores.values()
        pairs = np.array(sorted(pair for pairs in lists for pair in pairs), float).reshape(-1, 2)
        return pairs[:, 0], pairs[:, 1]

    def precision_recall_curve(self, label: str | None = None) -> tuple[Doubles, Doubles]:
        """A point for each threshold, from the highest down to full recall, and then (1, 0)."""
        scores, truths = (column[::-1] for column in self.score_vs_true(label))
        ends = np.flatnonzero((np.diff(scores, append=-np.inf) != 0) & (scores >= 0))
        if len(ends) == 0:
            return np.zeros(0), np.zeros(0)
        correct, wanted = np.cumsum(truths)[ends], truths.sum()
        count = np.searchsorted(correct, wanted) + 1
        recall = correct / wanted if wanted else np.full(len(ends), np.nan)
        return np.append((correct / (ends + 1))[:count], 1), np.append(recall[:count], 0)

    def precision_at_recall(self, recall: float, label: str | None = None) -> float:
        precisions, recalls = self.precision_recall_curve(label)
        return float(precisions[recalls >= recall].max(initial=0))

    def recall_at_precision(self, precision: float, label: str | None = None) -> float:
        precisions, recalls = self.precision_recall_curve(label)
        return float(recalls[precisions >= precision].max(initial=0))
