"""A model's searches: by words, vectors, analogies, sums and new text, and for near-duplicates."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Iterable, Mapping, Sequence
from ctypes import byref
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._callbacks import Relay
from ._errors import NOT_FOUND, UNSUPPORTED, failure
from ._library import call, library, sv_pairing, sv_pairs_fn, sv_search, sv_sums, unsigned
from ._lookup import Floats, Lookup
from ._progress import Watcher, progress_callback
from ._strings import (
    Key,
    Sentence,
    Sentences,
    Strings,
    Words,
    check_several,
    pack_sentences,
)
from ._vocab import NO_WORD, word_at

if TYPE_CHECKING:
    from typing import Unpack

Ranking = list[tuple[str, float]]
Analogy = Literal["add", "mul"]
Terms = Mapping[Key, float] | Sequence[tuple[Key, float]]

MATCH = np.dtype([("id", np.uint32), ("score", np.float32)])
_PAIR = np.dtype([("first", np.uint32), ("second", np.uint32), ("cosine", np.float32)])
_ANALOGIES = {"add": 0, "mul": 1}


class Matches(NamedTuple):
    """A row for each query, best first. Ids index the words or labels, or are NO_WORD."""

    ids: NDArray[np.uint32]
    scores: Floats


class Pairs(NamedTuple):
    """Ids of words, with the lower first, and their cosines."""

    first: NDArray[np.uint32]
    second: NDArray[np.uint32]
    cosines: Floats


class Settings(TypedDict, total=False):
    """The keywords that every search takes."""

    limit: int  # Search only this many of the first words, which are the most frequent.
    exclude: Iterable[Key]  # words that must not match
    approximate: bool  # Use the model's index.
    recall: float  # the share of the true matches that the index should find
    threads: int


class Searching(Lookup):
    # ---- One query, answered as a list of words with their scores ----

    def neighbours(self, word: Key, k: int = 10, **settings: Unpack[Settings]) -> Ranking:
        return self._ranking(self.search_words([word], k, **settings), word)

    def analogy(
        self,
        a: Key,
        b: Key,
        c: Key,
        k: int = 10,
        *,
        method: Analogy = "add",
        **settings: Unpack[Settings],
    ) -> Ranking:
        """`a` is to `b` as `c` is to what?"""
        matches = self.search_analogies([a, b, c], k, method=method, **settings)
        return self._ranking(matches, (a, b, c))

    def predict(self, context: Sentence, k: int = 10, **settings: Unpack[Settings]) -> Ranking:
        """The most probable words in a context, with their probabilities."""
        if self._is_classifier:
            raise failure(UNSUPPORTED, "predict() is for words; classify() gives a text's labels")
        return self._ranking(self.search_contexts([context], k, **settings), context)

    def search(
        self, text: Sentence, word_model: Lookup, k: int = 10, **settings: Unpack[Settings]
    ) -> Ranking:
        """The documents nearest to new text, given the word model that embedded them."""
        return self._ranking(self.search_texts([text], word_model, k, **settings), text)

    def odd_one_out(self, words: Iterable[Key]) -> int:
        """The place in the list of the word that is least like the others."""
        odd = ctypes.c_size_t()
        call(
            "sv_model_odd_one_out",
            self.handle,
            *self._pack(words).arguments(),
            byref(odd),
        )
        return odd.value

    # ---- Batches, answered as arrays of ids and scores ----

    def search_words(self, words: Words, k: int = 10, **settings: Unpack[Settings]) -> Matches:
        words = self._pack(words)
        return self._search("sv_model_search_words", words.arguments(), len(words), k, **settings)

    def search_vectors(
        self, vectors: ArrayLike, k: int = 10, **settings: Unpack[Settings]
    ) -> Matches:
        """A contiguous float32 array is read where it lies."""
        rows = self._check_rows(vectors)
        return self._search(
            "sv_model_search_vectors", (rows.ctypes, len(rows)), len(rows), k, **settings
        )

    def search_analogies(
        self, words: Words, k: int = 10, *, method: Analogy = "add", **settings: Unpack[Settings]
    ) -> Matches:
        """Answer analogy() for each three words in turn."""
        triples = self._pack(words).arguments(3)
        return self._search(
            "sv_model_search_analogies", triples, triples[-1], k, method, **settings
        )

    def search_sums(
        self,
        sums: Iterable[Terms],
        k: int = 10,
        *,
        vectors: ArrayLike | None = None,
        **settings: Unpack[Settings],
    ) -> Matches:
        """Each sum gives words their weights. It is added to its row of any `vectors`."""
        lists = [list(terms.items()) if isinstance(terms, Mapping) else terms for terms in sums]
        starts = np.array([0, *itertools.accumulate(map(len, lists))], np.intp)
        words = Strings([word for terms in lists for word, _ in terms], self._as_word)
        weights = np.array([weight for terms in lists for _, weight in terms], np.float32)
        given = sv_sums(
            len(lists),
            starts.ctypes.data,
            words.text,
            words.offsets.ctypes.data,
            weights.ctypes.data,
        )
        if vectors is not None:
            rows = self._check_rows(vectors)
            if len(rows) != len(lists):
                raise ValueError(f"there are {len(lists)} sums, but {len(rows)} vectors")
            given.vectors = rows.ctypes.data
        return self._search("sv_model_search_sums", (byref(given),), len(lists), k, **settings)

    def search_texts(
        self, texts: Sentences, word_model: Lookup, k: int = 10, **settings: Unpack[Settings]
    ) -> Matches:
        """Answer search() for each text."""
        texts = pack_sentences(texts)
        queries = word_model.handle, *texts.arguments()
        return self._search("sv_model_search_texts", queries, len(texts), k, **settings)

    def search_contexts(
        self, contexts: Sentences, k: int = 10, **settings: Unpack[Settings]
    ) -> Matches:
        """Answer predict() for each context."""
        contexts = pack_sentences(contexts)
        return self._search("sv_model_predict", contexts.arguments(), len(contexts), k, **settings)

    def pairs(
        self,
        above: float = 0.95,
        *,
        recall: float = 0,
        limit: int = 0,
        threads: int = 1,
        progress: Watcher | None = None,
    ) -> Pairs:
        """The near-duplicates: pairs of words or documents whose cosine is at least `above`."""
        pairing, found = (
            sv_pairing(above, recall, *unsigned(limit=limit, threads=threads)),
            bytearray(),
        )

        def keep(pairs: int, count: int) -> int:
            found.extend(ctypes.string_at(pairs, count * _PAIR.itemsize))
            return 0

        with Relay() as relay:
            callbacks = sv_pairs_fn(relay.guard(keep)), progress_callback(relay, progress)
            call("sv_model_find_pairs", self.handle, byref(pairing), *callbacks, None)
        pairs = np.frombuffer(found, _PAIR)
        return Pairs(pairs["first"], pairs["second"], pairs["cosine"])

    def _check_rows(self, vectors: ArrayLike) -> Floats:
        rows: Floats = np.require(vectors, np.float32, ["C", "A"])
        if rows.ndim != 2 or rows.shape[1] != self.dim:
            raise ValueError(f"expected the shape (n, {self.dim}), not {rows.shape}")
        return rows

    def _search(
        self,
        function: str,
        queries: tuple[object, ...],
        count: int,
        k: int,
        method: Analogy = "add",
        *,
        limit: int = 0,
        exclude: Iterable[Key] = (),
        approximate: bool = False,
        recall: float = 0,
        threads: int = 1,
        **unknown: object,
    ) -> Matches:
        if unknown:
            known = ", ".join(Settings.__annotations__)
            raise TypeError(f"a search takes k and {known}, but not {', '.join(unknown)}")
        if method not in _ANALOGIES:
            raise ValueError(f"method must be 'add' or 'mul', not {method!r}")
        if recall and not approximate:
            raise ValueError("recall needs approximate=True")
        check_several(exclude, "a list of words to exclude")
        ids = [self.word_id(word) for word in exclude]
        excluded = (ctypes.c_uint32 * len(ids))(*ids)
        sizes = unsigned(k=k, limit=limit, threads=threads)
        search = sv_search(
            *sizes,
            _ANALOGIES[method],
            ctypes.addressof(excluded),
            len(ids),
            bool(approximate),
            recall,
        )
        out = np.empty((count, k), MATCH)
        call(function, self.handle, *queries, byref(search), out.ctypes, out.size)
        return Matches(out["id"], out["score"])

    def _ranking(self, matches: Matches, query: object) -> Ranking:
        handle = self.handle
        vocab = library.sv_model_vocab(handle)
        words = self.__dict__.get("words")  # Listing them all would be slow for one query.
        pairs = zip(matches.ids[0].tolist(), matches.scores[0].tolist(), strict=True)
        ranking = [
            (words[index] if words else word_at(vocab, index), score)
            for index, score in pairs
            if index != NO_WORD
        ]
        if not ranking:
            raise failure(NOT_FOUND, f"the model has no answer for {query!r}")
        return ranking
