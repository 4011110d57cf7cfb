"""A classifier's labels and predictions."""

import ctypes
import functools
import itertools
import struct
from collections.abc import Sequence
from ctypes import byref
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._callbacks import Relay
from ._library import (
    Path,
    c_string,
    call,
    library,
    sv_labelling,
    sv_verdicts,
    sv_verdicts_fn,
    unsigned,
)
from ._lookup import Lookup
from ._options import Scope, Value, make_options
from ._search import MATCH, Matches, Ranking
from ._strings import Sentence, Sentences, as_sentence, encode, pack_sentences
from ._vocab import NO_WORD, list_counts, list_words

_Offsets = ctypes.c_size_t * 2
_unpack_matches = struct.Struct("If").iter_unpack


class Accuracy(NamedTuple):
    records: int
    precision: float
    recall: float


class Tally(NamedTuple):
    """How often records had a label, how often the model gave it, and how often both held."""

    wanted: int
    predicted: int
    correct: int

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.predicted else float("nan")

    @property
    def recall(self) -> float:
        return self.correct / self.wanted if self.wanted else float("nan")

    @property
    def f1(self) -> float:
        cases = self.predicted + self.wanted
        return 2 * self.correct / cases if cases else float("nan")


class Verdict(NamedTuple):
    ranking: Ranking  # as classify() gives it
    own_labels: list[str]  # those of the model's labels that the record itself has


def _make_labelling(label_count: int, k: int, threshold: float, threads: int) -> sv_labelling:
    most = label_count or 1
    return sv_labelling(*unsigned(k=most if k == -1 or k > most else k, threads=threads), threshold)


@functools.lru_cache(maxsize=64)
def _prepare_single(label_count: int, k: int, threshold: float) -> tuple[object, int, Any]:
    """Making these arguments would take as long as classifying a short line."""
    labelling = _make_labelling(label_count, k, threshold, 1)
    return byref(labelling), labelling.k, ctypes.c_uint64 * labelling.k


class Classifying(Lookup):
    """In these calls, a `k` of -1 asks for all the labels."""

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """A classifier's, by id."""
        handle = self.handle
        return list_words(handle, library.sv_model_labels(handle))

    @cached_property
    def label_counts(self) -> NDArray[np.uint64]:
        handle = self.handle
        return list_counts(handle, library.sv_model_labels(handle))

    def classify(self, text: Sentence, k: int = 1, *, threshold: float = 0) -> Ranking:
        """The likeliest labels, with their probabilities."""
        if not isinstance(text, str) and " " in (text := as_sentence(text)):
            raise TypeError("a list here is one text's tokens; classify_texts() takes several")
        labels, line = self.labels, encode(text)
        labelling, k, matches_type = _prepare_single(len(labels), k, threshold)
        offsets, out = _Offsets(), matches_type()
        offsets[1] = len(line)
        call("sv_model_classify", self.handle, line, offsets, 1, labelling, out, k)
        return [(labels[index], score) for index, score in _unpack_matches(out) if index != NO_WORD]

    def classify_texts(
        self, texts: Sentences, k: int = 1, *, threshold: float = 0, threads: int = 1
    ) -> Matches:
        labelling, texts = self._ask_for(k, threshold, threads), pack_sentences(texts)
        out = np.empty((len(texts), labelling.k), MATCH)
        arguments = *texts.arguments(), byref(labelling), out.ctypes, out.size
        call("sv_model_classify", self.handle, *arguments)
        return Matches(out["id"], out["score"])

    def classify_file(
        self, path: Path, k: int = 1, *, threshold: float = 0, threads: int = 1, **options: Value
    ) -> list[Verdict]:
        """Classify each line or record of a file."""
        labels, labelling = self.labels, self._ask_for(k, threshold, threads)
        verdicts: list[Verdict] = []

        def keep(given: Sequence[sv_verdicts]) -> int:
            batch = given[0]
            match_ends, label_ends = (
                batch.match_offsets[: batch.count + 1],
                batch.label_offsets[: batch.count + 1],
            )
            matches = ctypes.string_at(batch.matches, match_ends[-1] * MATCH.itemsize)
            ranked = [(labels[index], score) for index, score in _unpack_matches(matches)]
            own = [labels[index] for index in batch.labels[: label_ends[-1]]]
            spans = zip(itertools.pairwise(match_ends), itertools.pairwise(label_ends), strict=True)
            verdicts.extend(Verdict(ranked[slice(*ours)], own[slice(*its)]) for ours, its in spans)
            return 0

        settings = make_options(Scope.CLASSIFY, options)
        with Relay() as relay:
            arguments = settings, byref(labelling), sv_verdicts_fn(relay.guard(keep)), None
            call("sv_model_classify_file", self.handle, c_string(path), *arguments)
        return verdicts

    def test(
        self, path: Path, k: int = 1, *, threshold: float = 0, threads: int = 1, **options: Value
    ) -> Accuracy:
        """Compare the model's labels with those in a file."""
        records, tallies = self._tally(path, self._ask_for(k, threshold, threads), options)
        total = Tally(*tallies.sum(axis=0).tolist())
        return Accuracy(records, total.precision, total.recall)

    def test_labels(
        self, path: Path, k: int = 1, *, threshold: float = 0, threads: int = 1, **options: Value
    ) -> dict[str, Tally]:
        """The same comparison, for each label."""
        _, tallies = self._tally(path, self._ask_for(k, threshold, threads), options)
        return dict(zip(self.labels, map(Tally._make, tallies.tolist()), strict=True))

    def _ask_for(self, k: int, threshold: float, threads: int) -> sv_labelling:
        return _make_labelling(len(self.labels), k, threshold, threads)

    def _tally(
        self, path: Path, labelling: sv_labelling, options: dict[str, Value]
    ) -> tuple[int, NDArray[np.uint64]]:
        settings, records = make_options(Scope.CLASSIFY, options), ctypes.c_uint64()
        tallies = np.zeros((len(self.labels), len(Tally._fields)), np.uint64)
        arguments = byref(labelling), byref(records), tallies.ctypes, len(tallies)
        call("sv_model_test", self.handle, c_string(path), settings, *arguments)
        return records.value, tallies
