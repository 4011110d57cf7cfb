"""The base class of Model: its words, and the vectors of words and sentences."""

import contextlib
import ctypes
import enum
from collections.abc import Iterable, Iterator
from ctypes import byref
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._errors import NOT_FOUND, UnsupportedError, failure
from ._library import Handle, c_string, call, library, sv_model_info, sv_ngram_fn, unsigned
from ._strings import (
    Key,
    Sentence,
    Sentences,
    Strings,
    Words,
    as_sentence,
    as_word,
    check_several,
    decode,
    encode,
    pack_sentences,
    pack_words,
)
from ._vocab import NO_WORD, list_counts, list_words, view

Floats = NDArray[np.float32]
MatrixName = Literal["words", "input", "output", "sum", "buckets", "labels"]

_MATRICES = {"words": 0, "input": 1, "output": 2, "sum": 3, "buckets": 4, "labels": 5}

# model[word] is ten times as fast through key_to_index and vectors as through a call. But those
# take time to make, so a large model first answers one call for each 100 words past this many.
_FEW_WORDS = 200_000
_MOST_COPIED_BYTES = 256 << 20


class Origin(enum.IntEnum):
    """Where a word's vector comes from."""

    KNOWN = 0
    COMPOSED = 1  # from its n-grams, from words that are spelt alike, or from its parts
    NOTHING = 2  # The vector is zero, or noise.


class Info(NamedTuple):
    format: str  # that the model was read from; "" if it was made here
    storage: str
    tokens: int  # in the text that it was trained on
    stored_buckets: int
    phrases: int
    dropped_rows: int
    has_output: bool
    is_mapped: bool
    index_cells: int  # 0 if it has no index


class Lookup:
    def __init__(self, handle: Handle) -> None:
        if not isinstance(handle, Handle):
            raise TypeError("a model comes from Model.open(), Model.from_vectors() or train()")
        self._handle: Handle | None = handle
        self.dim: int = library.sv_model_dim(handle)
        self._is_classifier = self.option("model") == "supervised"
        self._vector_type = ctypes.c_float * self.dim
        self._row_numbers: dict[str, int] = {}  # These two are filled in for __getitem__.
        self._table: Any = None
        self._calls_before_table = max(0, len(self) - _FEW_WORDS) // 100

    def close(self) -> None:
        """Free the model, once no query is running and no array is a view of it."""
        self._row_numbers, self._handle = {}, None
        self._table = None
        for name in ("vectors", "counts", "label_counts"):
            self.__dict__.pop(name, None)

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

    def info(self) -> Info:
        info = sv_model_info()
        call("sv_model_describe", self.handle, byref(info))
        numbers = info.tokens, info.stored_buckets, info.phrases, info.dropped_rows
        switches = bool(info.has_output), bool(info.is_mapped)
        return Info(
            info.format.decode(), info.storage.decode(), *numbers, *switches, info.index_cells
        )

    # ---- The vocabulary ----

    def __len__(self) -> int:
        handle = self.handle
        return int(library.sv_vocab_size(library.sv_model_vocab(handle)))

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: Key) -> bool:
        return word in self._row_numbers or self.word_id(word) != NO_WORD

    def word_id(self, word: Key) -> int:
        """The id of a word, which is normalised as the model's text was, or NO_WORD."""
        handle, text, found = self.handle, encode(as_word(word)), ctypes.c_uint32()
        call("sv_vocab_find", library.sv_model_vocab(handle), text, len(text), byref(found))
        return found.value

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The vocabulary, by id."""
        handle = self.handle
        return list_words(handle, library.sv_model_vocab(handle))

    @cached_property
    def key_to_index(self) -> dict[str, int]:
        """Each word's id, which is its row in `vectors`."""
        return dict(zip(self.words, range(len(self)), strict=True))

    @cached_property
    def counts(self) -> NDArray[np.uint64]:
        """How often each word occurred in training, or zeros if the model does not say."""
        handle = self.handle
        return list_counts(handle, library.sv_model_vocab(handle))

    # ---- Vectors ----

    @cached_property
    def vectors(self) -> Floats:
        """A read-only row for each word. It is a view, unless they must be decoded or composed."""
        if (rows := self._view_vectors()) is None:
            rows = self.matrix()
            rows.flags.writeable = False
        return rows

    def matrix(self, which: MatrixName = "words") -> Floats:
        """A copy of a matrix, with a row for each word, bucket or label."""
        handle, count = self.handle, len(self)
        if which == "buckets":
            count = int(self.option("bucket"))
        elif which == "labels":
            count = library.sv_vocab_size(library.sv_model_labels(handle))
        return self.rows(which, 0, count)

    def rows(self, which: MatrixName, first: int, count: int) -> Floats:
        """A copy of some rows of a matrix."""
        rows = self._room_for(count, None)
        span = unsigned(first=first, count=count)
        call("sv_model_rows", self.handle, _MATRICES[which], *span, rows.ctypes, rows.size)
        return rows

    def __getitem__(self, words: Key | Iterable[Key]) -> Floats:
        """A word's vector, or a row for each of several. Having nothing to go on is a KeyError."""
        try:
            return self._table[self._row_numbers[words]]  # type: ignore[index, no-any-return]
        except (KeyError, TypeError):
            pass
        if isinstance(words, str | int | np.integer):
            return self._get_one(words)
        check_several(words, "a word or a list of words")
        words = list(words)
        with contextlib.suppress(KeyError, TypeError):
            return self._table[[self._row_numbers[word] for word in words]]  # type: ignore[index, no-any-return]
        vectors, origins = self._look_up(words)
        for place in np.flatnonzero(origins).tolist():
            _check_origin(words[place], origins[place])
        return vectors

    def word_vector(self, word: Key) -> Floats:
        """An unseen word's vector is composed from its n-grams, and from words spelt alike."""
        return self._word_vector(word, None)

    def word_vectors(self, words: Words, *, out: Floats | None = None) -> Floats:
        return self._word_vectors(self._pack(words), out, None)

    def origins(self, words: Words) -> NDArray[np.int32]:
        """An Origin for each word."""
        return self._look_up(words)[1]

    def ngrams(self, word: Key) -> list[tuple[str, int]]:
        """A word's character n-grams, each with its bucket."""
        found, text = [], encode(as_word(word))

        def visit(_user: object, ngram: int, length: int, bucket: int, _vector: int) -> int:
            found.append((decode(ngram, length), bucket))
            return 0

        call("sv_model_visit_ngrams", self.handle, text, len(text), sv_ngram_fn(visit), None)
        return found

    def ngram_bucket(self, ngram: str) -> int:
        text, bucket = encode(ngram), ctypes.c_uint32()
        call("sv_model_ngram_bucket", self.handle, text, len(text), byref(bucket))
        return bucket.value

    def sentence_vector(self, sentence: Sentence) -> Floats:
        """Takes a string, or a list of tokens."""
        # As in fastText's module, a classifier's sentence gains a line end.
        text = encode(as_sentence(sentence)) + (b"\n" if self._is_classifier else b"")
        out = self._vector_type()
        call("sv_model_sentence_vector", self.handle, text, len(text), out, self.dim)
        return np.frombuffer(out, np.float32)

    def sentence_vectors(self, sentences: Sentences, *, out: Floats | None = None) -> Floats:
        sentences = pack_sentences(sentences)
        if self._is_classifier:
            sentences = sentences.as_lines()
        out = self._room_for(len(sentences), out)
        call("sv_model_sentence_vectors", self.handle, *sentences.arguments(), out.ctypes, out.size)
        return out

    def similarity(self, a: Key, b: Key) -> float:
        x, y, cosine = encode(self._as_word(a)), encode(self._as_word(b)), ctypes.c_float()
        call("sv_model_similarity", self.handle, x, len(x), y, len(y), byref(cosine))
        return cosine.value

    def similarities(self, words: Words) -> Floats:
        """The cosine of each two words in turn, or 0 where there is nothing to go on."""
        pairs = self._pack(words).arguments(2)
        out = np.empty(pairs[-1], np.float32)
        call("sv_model_similarities", self.handle, *pairs, out.ctypes, out.size, None)
        return out

    def project(self, words: Words) -> Floats:
        """An x and a y for each word, along the first two principal axes of these words."""
        words = self._pack(words)
        out = np.empty((len(words), 2), np.float32)
        call("sv_model_project", self.handle, *words.arguments(), out.ctypes, out.size)
        return out

    def _as_word(self, key: object) -> str:
        """An id has nothing in common with the ids that are spelt like it, so it must be known."""
        if isinstance(key, str):
            return key
        if (word := as_word(key)) not in self:
            raise failure(NOT_FOUND, f"the model has no id {word}")
        return word

    def _pack(self, words: Words) -> Strings:
        return pack_words(words, self._as_word)

    def _view_vectors(self) -> Floats | None:
        handle, first, stride = self.handle, ctypes.c_void_p(), ctypes.c_size_t()
        try:
            call("sv_model_view_vectors", handle, byref(first), byref(stride))
        except UnsupportedError:
            return None
        floats = view(handle, first.value or 0, len(self) * stride.value, np.float32)
        return floats.reshape(len(self), stride.value)[:, : self.dim]

    def _word_vector(self, word: Key, origin: object) -> Floats:
        text, out = encode(self._as_word(word)), self._vector_type()
        call("sv_model_word_vector", self.handle, text, len(text), out, self.dim, origin)
        return np.frombuffer(out, np.float32)

    def _word_vectors(self, words: Strings, out: Floats | None, origins: object) -> Floats:
        out = self._room_for(len(words), out)
        results = out.ctypes, out.size, origins
        call("sv_model_word_vectors", self.handle, *words.arguments(), *results)
        return out

    def _get_one(self, word: Key) -> Floats:
        self._calls_before_table -= 1
        if self._calls_before_table == -1:
            is_small = 4 * self.dim * len(self) <= _MOST_COPIED_BYTES
            if is_small or self._view_vectors() is not None:
                self._table, self._row_numbers = self.vectors, self.key_to_index
        if (row := self._row_numbers.get(as_word(word))) is not None:
            return self._table[row]  # type: ignore[no-any-return]
        origin = ctypes.c_int32()
        vector = self._word_vector(word, byref(origin))
        _check_origin(word, origin.value)
        vector.flags.writeable = False  # as a view of the table is
        return vector

    def _look_up(self, words: Words) -> tuple[Floats, NDArray[np.int32]]:
        words = self._pack(words)
        origins = np.empty(len(words), np.int32)
        return self._word_vectors(words, None, origins.ctypes), origins

    def _room_for(self, count: int, out: Floats | None) -> Floats:
        shape = (count, self.dim)
        if out is None:
            return np.empty(shape, np.float32)
        if out.shape != shape or out.dtype != np.float32 or not out.flags.carray:
            raise ValueError(f"out must be writable, contiguous float32 of the shape {shape}")
        return out


def _check_origin(word: Key, origin: int) -> None:
    if origin == Origin.NOTHING:
        raise failure(NOT_FOUND, f"the model has nothing to go on for {word!r}")
