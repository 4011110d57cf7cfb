"""fastText's model object, with its methods' arguments and the shapes of their results.

The module and the class have fastText's names, because scripts use them to annotate types.
"""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import UNSUPPORTED, FileError, UnsupportedError, failure
from .._library import Path
from .._lookup import Floats
from .._model import Model
from .._options import OPTIONS, Value
from .._search import Matches
from .._strings import Strings, as_sentence
from .._train import quantize
from .._vocab import NO_WORD
from ._meter import Meter

EOS, BOW, EOW = "</s>", "<", ">"

_ONE_LINE = "each text must be one line; remove its '\\n'"


@contextlib.contextmanager
def as_value_errors() -> Iterator[None]:
    """Scripts catch ValueError for a missing file, or for the wrong kind of model."""
    try:
        yield
    except (FileError, UnsupportedError) as cause:
        raise ValueError(str(cause)) from cause


def tokenize(text: str) -> list[str]:
    """Split at ASCII white space, with EOS for each line feed."""
    return [EOS if token == "\n" else token for token in re.findall(r"\n|[^ \t-\r\0]+", text)]


def load_model(path: Path, **options: Value) -> "_FastText":
    with as_value_errors():
        return _FastText(Model.open(path, **options))


def _check_line(text: str) -> str:
    if "\n" in text:
        raise ValueError(_ONE_LINE)
    return text


def _decode(words: Iterable[str], on_unicode_error: str) -> list[str]:
    """The package keeps bytes that are not UTF-8 as surrogates, and fastText asks what to do."""
    return [
        word
        if word.isascii()
        else word.encode("utf-8", "surrogateescape").decode("utf-8", on_unicode_error)
        for word in words
    ]


class _FastText:
    """`subvec_model` is the Model behind it, which can answer much more."""

    def __init__(self, model: Model) -> None:
        self.subvec_model = model

    def __getattr__(self, name: str) -> Any:
        """The options that the model was trained with are its attributes."""
        if name not in OPTIONS or (value := self.subvec_model.option(name)) == "auto":
            raise AttributeError(f"this model has no attribute {name!r}")
        if name in ("lr", "t"):
            return float(value)
        return int(value) if value.removeprefix("-").isdigit() else value

    def __getitem__(self, word: str) -> Floats:
        return self.get_word_vector(word)

    def __contains__(self, word: str) -> bool:
        return word in self.subvec_model

    def is_quantized(self) -> bool:
        return self.subvec_model.info().storage != "float"

    def get_dimension(self) -> int:
        return self.subvec_model.dim

    # ---- Words and labels ----

    @cached_property
    def words(self) -> list[str]:
        return list(self.get_words())

    @cached_property
    def labels(self) -> list[str]:
        return list(self.get_labels())

    def get_words(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Any:
        words = _decode(self.subvec_model.words, on_unicode_error)
        return (words, self.subvec_model.counts.astype(np.int64)) if include_freq else words

    def get_labels(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Any:
        if self.model != "supervised":
            return self.get_words(include_freq, on_unicode_error)
        labels = _decode(self.subvec_model.labels, on_unicode_error)
        return (labels, self.subvec_model.label_counts.astype(np.int64)) if include_freq else labels

    def get_word_id(self, word: str) -> int:
        """Labels are numbered on from the words."""
        if (index := self.subvec_model.word_id(word)) != NO_WORD:
            return index
        index = self.get_label_id(word)
        return len(self.subvec_model) + index if index >= 0 else -1

    def get_label_id(self, label: str) -> int:
        labels = self.subvec_model.labels
        return labels.index(label) if label in labels else -1

    def get_subword_id(self, subword: str) -> int:
        return len(self.subvec_model) + self.subvec_model.ngram_bucket(subword)

    def get_subwords(
        self, word: str, on_unicode_error: str = "strict"
    ) -> tuple[list[str], NDArray[np.int64]]:
        model = self.subvec_model
        rows = [(ngram, len(model) + bucket) for ngram, bucket in model.ngrams(word)]
        if (index := model.word_id(word)) != NO_WORD:
            rows.insert(0, (word, index))
        names = _decode((name for name, _ in rows), on_unicode_error)
        return names, np.array([row for _, row in rows], np.int64)

    def get_line(self, text: str | list[str], on_unicode_error: str = "strict") -> Any:
        if isinstance(text, list):
            lines = [self.get_line(line) for line in text]
            return [words for words, _ in lines], [labels for _, labels in lines]
        tokens, prefix = tokenize(_check_line(text) + "\n"), self.label or "__label__"
        words = [token for token in tokens if not token.startswith(prefix)]
        return words, [token for token in tokens if token in self.subvec_model.labels]

    # ---- Vectors ----

    def get_word_vector(self, word: str) -> Floats:
        return self.subvec_model.word_vector(word)

    def get_sentence_vector(self, text: str) -> Floats:
        return self.subvec_model.sentence_vector(_check_line(text))

    def get_input_vector(self, ind: int) -> Floats:
        model, bucket = self.subvec_model, int(ind) - len(self.subvec_model)
        rows = model.rows("input", int(ind), 1) if bucket < 0 else model.rows("buckets", bucket, 1)
        return rows.reshape(model.dim)

    def get_input_matrix(self) -> Floats:
        model = self.subvec_model
        return np.concatenate([model.matrix("input"), model.matrix("buckets")])

    def get_output_matrix(self) -> Floats:
        return self.subvec_model.matrix("labels" if self.model == "supervised" else "output")

    def set_matrices(self, input_matrix: Floats, output_matrix: Floats) -> None:
        raise failure(
            UNSUPPORTED,
            "a model cannot be changed; use subvec.Model.from_vectors(), or "
            "subvec_model.shrink(pca=DIM) to reduce its dimension",
        )

    def get_nearest_neighbors(
        self, word: str, k: int = 10, on_unicode_error: str = "strict"
    ) -> list[tuple[float, str]]:
        return self._rank(self.subvec_model.search_words([word], k), on_unicode_error)

    def get_analogies(
        self, wordA: str, wordB: str, wordC: str, k: int = 10, on_unicode_error: str = "strict"
    ) -> list[tuple[float, str]]:
        """The words nearest to A - B + C."""
        return self._rank(
            self.subvec_model.search_analogies([wordB, wordA, wordC], k), on_unicode_error
        )

    def _rank(self, matches: Matches, on_unicode_error: str) -> list[tuple[float, str]]:
        ids = [index for index in matches.ids[0].tolist() if index != NO_WORD]
        words = _decode((self.subvec_model.words[index] for index in ids), on_unicode_error)
        return list(zip(matches.scores[0].tolist(), words, strict=False))

    # ---- Classifying ----

    def predict(
        self,
        text: str | list[str],
        k: int = 1,
        threshold: float = 0.0,
        on_unicode_error: str = "strict",
    ) -> Any:
        """A tuple of labels and an array of probabilities. A list gives a list of each."""
        try:  # as_value_errors would be slow beside a short text.
            if not isinstance(text, str):
                return self._predict_each(text, k, threshold, on_unicode_error)
            ranking = self.subvec_model.classify(_check_line(text), k, threshold=threshold)
        except UnsupportedError as cause:
            raise ValueError(str(cause)) from None
        labels, scores = zip(*ranking) if ranking else ((), ())  # noqa: B905 (a keyword is slow)
        if not "".join(labels).isascii():
            labels = tuple(_decode(labels, on_unicode_error))
        return labels, np.array(scores)

    def _predict_each(
        self, texts: list[str], k: int, threshold: float, on_unicode_error: str
    ) -> tuple[list[list[str]], list[Floats]]:
        names = _decode(self.subvec_model.labels, on_unicode_error)
        lines = Strings(texts, as_sentence)
        if b"\n" in lines.text:
            raise ValueError(_ONE_LINE)
        ids, scores = self.subvec_model.classify_texts(lines, k, threshold=threshold)
        labels = [[names[index] for index in row if index != NO_WORD] for row in ids.tolist()]
        rows = zip(np.ascontiguousarray(scores), labels, strict=True)
        return labels, [row[: len(found)] for row, found in rows]

    @as_value_errors()
    def test(self, path: Path, k: int = 1, threshold: float = 0.0) -> tuple[int, float, float]:
        return self.subvec_model.test(path, k, threshold=threshold, inputFormat="text")[:]

    @as_value_errors()
    def test_label(
        self, path: Path, k: int = 1, threshold: float = 0.0
    ) -> dict[str, dict[str, float]]:
        tallies = self.subvec_model.test_labels(path, k, threshold=threshold, inputFormat="text")
        return {
            label: {"precision": tally.precision, "recall": tally.recall, "f1score": tally.f1}
            for label, tally in tallies.items()
        }

    @as_value_errors()
    def get_meter(self, path: Path, k: int = -1) -> Meter:
        return Meter(self.subvec_model.classify_file(path, k, inputFormat="text"))

    # ---- Storing ----

    @as_value_errors()
    def save_model(self, path: Path) -> None:
        """Writes fastText's format under any name, but for one that ends in .sv."""
        theirs = "ftz" if self.is_quantized() else "bin"
        self.subvec_model.save(path, format="sv" if os.fspath(path).endswith(".sv") else theirs)

    @as_value_errors()
    def quantize(
        self,
        input: Path | None = None,
        qout: bool = False,
        cutoff: int = 0,
        retrain: bool = False,
        epoch: int | None = None,
        lr: float | None = None,
        thread: int | None = None,
        verbose: int | None = None,
        dsub: int = 2,
        qnorm: bool = False,
    ) -> None:
        """Lengths are always stored apart, as under `qnorm`."""
        if retrain and not input:
            raise ValueError("retrain needs an input file")
        given = {"epoch": epoch, "lr": lr, "thread": thread}
        options: dict[str, Any] = {name: value for name, value in given.items() if value}
        options |= {"qout": bool(qout), "cutoff": cutoff, "dsub": dsub, "inputFormat": "text"}
        self.subvec_model = quantize(self.subvec_model, input if retrain else None, **options)
        self.__dict__.pop("words", None)
