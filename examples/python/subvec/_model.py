"""A model, and the questions that it answers."""

import ctypes
from collections.abc import Sequence
from ctypes import byref
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._callbacks import Relay
from ._errors import NOT_FOUND, failure
from ._library import (
    Handle,
    Path,
    c_string,
    call,
    library,
    sv_labelling,
    sv_score,
    sv_score_fn,
    sv_search,
)
from ._options import Scope, Value, make_options
from ._progress import Watcher, progress_callback
from ._strings import Texts, decode, encode, pack

Floats = NDArray[np.float32]
Ranking = list[tuple[str, float]]
Analogy = Literal["add", "mul"]

NO_WORD = 2**32 - 1
_MATCH = np.dtype([("id", np.uint32), ("score", np.float32)])
_MATRICES = {"words": 0, "input": 1, "output": 2, "sum": 3}
_ANALOGIES = {"add": 0, "mul": 1}
_SCORE_KINDS = ("similarity", "section", "analogies")


class Matches(NamedTuple):
    """A row for each query, best first. Ids index the words or labels, or are NO_WORD."""

    ids: NDArray[np.uint32]
    scores: Floats


class Score(NamedTuple):
    kind: str  # "similarity", "section" or "analogies"
    name: str
    questions: int
    answered: int
    correct: int
    spearman: float
    pearson: float


class Accuracy(NamedTuple):
    records: int
    precision: float
    recall: float


def _word_at(vocab: int, index: int) -> str:
    text, length = ctypes.c_void_p(), ctypes.c_size_t()
    call("sv_vocab_word", vocab, index, byref(text), byref(length))
    return decode(text.value, length.value)


class Model:
    """Comes from train() or Model.open(). Any number of threads may query it at once.

    The library writes straight into the arrays that are returned, or into `out`. Searches look at
    the `limit` most frequent words, or at all of them if that is 0.
    """

    def __init__(self, handle: Handle) -> None:
        self._handle: Handle | None = handle
        self.dim: int = library.sv_model_dim(handle)
        self._is_classifier = self.option("model") == "supervised"

    @classmethod
    def open(cls, path: Path, **options: Value) -> "Model":
        """Open .sv, or a file of fastText's, word2vec's or GloVe's."""
        handle = Handle("model")
        call("sv_model_open", c_string(path), make_options(Scope.OPEN, options), byref(handle))
        return cls(handle)

    def save(self, path: Path, **options: Value) -> None:
        call("sv_model_save", self.handle, c_string(path), make_options(Scope.SAVE, options))

    def close(self) -> None:
        """Free the model now, or when the queries that are running end."""
        self._handle = None

    def __enter__(self) -> "Model":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def handle(self) -> Handle:
        """The sv_model, for calls that this package does not wrap."""
        if (handle := self._handle) is None:
            raise ValueError("the model is closed")
        return handle

    def option(self, name: str) -> str:
        """The value that the model was trained with."""
        handle, value = self.handle, ctypes.create_string_buffer(64)
        call("sv_options_get", library.sv_model_options(handle), c_string(name), value, len(value))
        return value.value.decode()

    def __len__(self) -> int:
        handle = self.handle
        return int(library.sv_vocab_size(library.sv_model_vocab(handle)))

    def __contains__(self, word: str) -> bool:
        handle, text, found = self.handle, encode(word), ctypes.c_uint32()
        call("sv_vocab_find", library.sv_model_vocab(handle), text, len(text), byref(found))
        return found.value != NO_WORD

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The vocabulary, by id."""
        return tuple(map(self._word, range(len(self))))

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """A classifier's, by id."""
        handle = self.handle
        labels = library.sv_model_labels(handle)
        return tuple(_word_at(labels, index) for index in range(library.sv_vocab_size(labels)))

    def matrix(self, which: Literal["words", "input", "output", "sum"] = "words") -> Floats:
        """A row for each word, by id."""
        rows = self._rows(len(self), None)
        call("sv_model_rows", self.handle, _MATRICES[which], 0, len(rows), rows.ctypes, rows.size)
        return rows

    def word_vector(self, word: str) -> Floats:
        """An unseen word's vector is composed from its n-grams, and from words spelt alike."""
        text, out = encode(word), np.empty(self.dim, np.float32)
        call("sv_model_word_vector", self.handle, text, len(text), out.ctypes, out.size, None)
        return out

    def word_vectors(self, words: Texts, *, out: Floats | None = None) -> Floats:
        words = pack(words)
        out = self._rows(len(words), out)
        call("sv_model_word_vectors", self.handle, *words.arguments(), out.ctypes, out.size, None)
        return out

    def sentence_vector(self, sentence: str) -> Floats:
        return self.sentence_vectors([sentence]).reshape(self.dim)

    def sentence_vectors(self, sentences: Texts, *, out: Floats | None = None) -> Floats:
        sentences = pack(sentences)
        if self._is_classifier:  # As in fastText's module, each sentence gains a line end.
            sentences = sentences.as_lines()
        out = self._rows(len(sentences), out)
        call("sv_model_sentence_vectors", self.handle, *sentences.arguments(), out.ctypes, out.size)
        return out

    def similarity(self, a: str, b: str) -> float:
        x, y, cosine = encode(a), encode(b), ctypes.c_float()
        call("sv_model_similarity", self.handle, x, len(x), y, len(y), byref(cosine))
        return cosine.value

    def similarities(self, words: Texts) -> Floats:
        """The cosine of each two words in turn, or 0 where there is nothing to go on."""
        pairs = pack(words).arguments(2)
        out = np.empty(pairs[-1], np.float32)
        call("sv_model_similarities", self.handle, *pairs, out.ctypes, out.size, None)
        return out

    def neighbours(self, word: str, k: int = 10, *, limit: int = 0, threads: int = 1) -> Ranking:
        return self._ranking(self.search_words([word], k, limit=limit, threads=threads), word)

    def analogy(
        self, a: str, b: str, c: str, k: int = 10, *, limit: int = 0, method: Analogy = "add"
    ) -> Ranking:
        """`a` is to `b` as `c` is to what?"""
        matches = self.search_analogies([a, b, c], k, limit=limit, method=method)
        return self._ranking(matches, (a, b, c))

    def predict(self, context: str, k: int = 10, *, limit: int = 0) -> Ranking:
        """The most probable words in a context, with their probabilities."""
        return self._ranking(self.search_contexts([context], k, limit=limit), context)

    def search_words(
        self, words: Texts, k: int = 10, *, limit: int = 0, threads: int = 1
    ) -> Matches:
        return self._search("sv_model_search_words", pack(words).arguments(), k, limit, threads)

    def search_vectors(
        self, vectors: ArrayLike, k: int = 10, *, limit: int = 0, threads: int = 1
    ) -> Matches:
        """A contiguous float32 array is read where it lies."""
        rows = np.require(vectors, np.float32, ["C", "A"])
        if rows.ndim != 2 or rows.shape[1] != self.dim:
            raise ValueError(f"expected the shape (n, {self.dim}), not {rows.shape}")
        return self._search("sv_model_search_vectors", (rows.ctypes, len(rows)), k, limit, threads)

    def search_analogies(
        self,
        words: Texts,
        k: int = 10,
        *,
        limit: int = 0,
        threads: int = 1,
        method: Analogy = "add",
    ) -> Matches:
        """Answer analogy() for each three words in turn."""
        triples = pack(words).arguments(3)
        return self._search("sv_model_search_analogies", triples, k, limit, threads, method)

    def search_contexts(
        self, contexts: Texts, k: int = 10, *, limit: int = 0, threads: int = 1
    ) -> Matches:
        """Answer predict() for each context."""
        return self._search("sv_model_predict", pack(contexts).arguments(), k, limit, threads)

    def evaluate(self, path: Path, **options: Value) -> list[Score]:
        """Score on a file of word pairs or of analogies. The last score is for the whole file."""
        scores = []

        def report(given: Sequence[sv_score]) -> int:
            score = given[0]
            figures = (getattr(score, name) for name in Score._fields[2:])
            name = decode(score.name, score.name_length)
            scores.append(Score(_SCORE_KINDS[score.kind], name, *figures))
            return 0

        settings = make_options(Scope.EVALUATE, options)
        with Relay() as relay:
            callback = sv_score_fn(relay.guard(report))
            call("sv_model_evaluate", self.handle, c_string(path), settings, callback, None)
        return scores

    def classify(self, text: str, k: int = 1, *, threshold: float = 0) -> Ranking:
        """A classifier's likeliest labels, with their probabilities. A `k` of -1 asks for all."""
        matches = self.classify_texts([text], k, threshold=threshold)
        pairs = zip(matches.ids[0].tolist(), matches.scores[0].tolist(), strict=True)
        return [(self.labels[index], score) for index, score in pairs if index != NO_WORD]

    def classify_texts(
        self, texts: Texts, k: int = 1, *, threshold: float = 0, threads: int = 1
    ) -> Matches:
        labelling, texts = self._labelling(k, threshold, threads), pack(texts)
        out = np.empty((len(texts), labelling.k), _MATCH)
        arguments = *texts.arguments(), byref(labelling), out.ctypes, out.size
        call("sv_model_classify", self.handle, *arguments)
        return Matches(out["id"], out["score"])

    def test(
        self, path: Path, k: int = 1, *, threshold: float = 0, threads: int = 1, **options: Value
    ) -> Accuracy:
        """Compare a classifier's labels with those in a file."""
        settings = make_options(Scope.CLASSIFY, options)
        labelling, records = self._labelling(k, threshold, threads), ctypes.c_uint64()
        tallies = np.zeros((len(self.labels), 3), np.uint64)
        arguments = byref(labelling), byref(records), tallies.ctypes, len(tallies)
        call("sv_model_test", self.handle, c_string(path), settings, *arguments)
        wanted, predicted, correct = tallies.sum(axis=0).tolist()
        precision = correct / predicted if predicted else float("nan")
        return Accuracy(records.value, precision, correct / wanted)

    def refine(self, **options: Value) -> "Model":
        """Make a model with better vectors, as training does by default."""
        refined = Handle("model")
        call("sv_model_refine", self.handle, make_options(Scope.REFINE, options), byref(refined))
        return Model(refined)

    def shrink(self, *, progress: Watcher | None = None, **options: Value) -> "Model":
        """Make a smaller model, which answers everything but predict()."""
        settings, shrunk = make_options(Scope.SHRINK, options), Handle("model")
        with Relay() as relay:
            callback = progress_callback(relay, progress)
            call("sv_model_shrink", self.handle, settings, callback, None, byref(shrunk), None)
        return Model(shrunk)

    def _word(self, index: int) -> str:
        handle = self.handle
        return _word_at(library.sv_model_vocab(handle), index)

    def _labelling(self, k: int, threshold: float, threads: int) -> sv_labelling:
        k = max(len(self.labels), 1) if k == -1 else k
        if not all(0 <= number <= NO_WORD for number in (k, threads)):  # ctypes would wrap
            raise ValueError(f"k and threads must be from 0 to {NO_WORD}")
        return sv_labelling(k, threads, threshold)

    def _rows(self, count: int, out: Floats | None) -> Floats:
        shape = (count, self.dim)
        if out is None:
            return np.empty(shape, np.float32)
        if out.shape != shape or out.dtype != np.float32 or not out.flags.carray:
            raise ValueError(f"out must be writable, contiguous float32 of the shape {shape}")
        return out

    def _search(
        self,
        function: str,
        queries: tuple[bytes, object, int] | tuple[object, int],
        k: int,
        limit: int,
        threads: int,
        method: Analogy = "add",
    ) -> Matches:
        if not all(0 <= number <= NO_WORD for number in (k, limit, threads)):  # ctypes would wrap
            raise ValueError(f"k, limit and threads must be from 0 to {NO_WORD}")
        search = sv_search(k, limit, threads, _ANALOGIES[method])
        out = np.empty((queries[-1], k), _MATCH)
        call(function, self.handle, *queries, byref(search), out.ctypes, out.size)
        return Matches(out["id"], out["score"])

    def _ranking(self, matches: Matches, query: object) -> Ranking:
        pairs = zip(matches.ids[0].tolist(), matches.scores[0].tolist(), strict=True)
        ranking = [(self._word(index), score) for index, score in pairs if index != NO_WORD]
        if not ranking:
            raise failure(NOT_FOUND, f"the model has no answer for {query!r}")
        return ranking
