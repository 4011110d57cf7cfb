"""The names and arguments of gensim's KeyedVectors, over a model's own calls."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ._errors import NOT_FOUND, failure
from ._lookup import Floats, Origin
from ._search import Ranking, Searching, Settings
from ._strings import Key, check_several
from ._vocab import NO_WORD

if TYPE_CHECKING:
    from typing import Unpack

Self = TypeVar("Self")
Term = Key | Floats | tuple[Key | Floats, float]


def _weigh(terms: Term | Iterable[Term] | None, sign: float) -> list[tuple[Any, float]]:
    """As in gensim, a term that comes with a weight keeps it, even among the negative ones."""
    if terms is None:
        return []
    is_vector = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind == "f"
    if is_vector or isinstance(terms, str | int | np.integer):
        return [(terms, sign)]
    if isinstance(terms, Mapping):
        return list(terms.items())
    check_several(terms, "words or vectors")
    return [
        (term[0], term[1]) if isinstance(term, tuple | list) else (term, sign) for term in terms
    ]


# gensim's methods that a model lacks, and what to write here instead.
_INSTEAD = {
    "save_word2vec_format": 'save("NAME.vec") or save("NAME.w2v")',
    "get_mean_vector": "sentence_vector(tokens)",
    "n_similarity": "the cosine of two sentence_vector(tokens)",
    "get_normed_vectors": "vectors / numpy.linalg.norm(vectors, axis=1, keepdims=True)",
    "most_similar_cosmul": 'analogy(a, b, c, method="mul")',
    "evaluate_word_pairs": "evaluate(path)",
    "evaluate_word_analogies": "evaluate(path)",
    "predict_output_word": "predict(context)",
    "add_vectors": "Model.from_vectors(keys, vectors)",
    "build_vocab": "subvec.train(text, parent=model)",
    "train": "subvec.train(text, parent=model)",
    "vocab": "key_to_index",
}


class GensimHabits(Searching):
    if not TYPE_CHECKING:  # To a type checker, this would make every name valid.

        def __getattr__(self, name: str) -> None:
            advice = f", which is gensim's; use {_INSTEAD[name]}" if name in _INSTEAD else ""
            raise AttributeError(f"a model has no attribute {name!r}{advice}", name=name, obj=self)

    @property
    def wv(self: Self) -> Self:
        """The model itself, which has no separate object for its vectors."""
        return self

    @property
    def vector_size(self) -> int:
        return self.dim

    @cached_property
    def index_to_key(self) -> list[str]:
        return list(self.words)

    def has_index_for(self, key: Key) -> bool:
        return key in self

    def get_index(self, key: Key, default: int | None = None) -> int:
        if (index := self.word_id(key)) != NO_WORD:
            return index
        if default is None:
            raise failure(NOT_FOUND, f"{key!r} is not in the vocabulary")
        return default

    def get_vector(self, key: Key, norm: bool = False) -> Floats:
        vector = self[key]
        return vector / (np.linalg.norm(vector) or np.float32(1)) if norm else vector

    def get_vecattr(self, key: Key, attr: str) -> int:
        if attr != "count":
            raise KeyError(f"the only attribute of a word is 'count', not {attr!r}")
        return int(self.counts[self.get_index(key)])

    def most_similar(
        self,
        positive: Term | Iterable[Term] | None = None,
        negative: Term | Iterable[Term] | None = None,
        topn: int = 10,
        restrict_vocab: int | None = None,
        **settings: Unpack[Settings],
    ) -> Ranking:
        """The words nearest to a sum. A term is a word or a vector, perhaps with a weight."""
        terms = _weigh(positive, 1) + _weigh(negative, -1)
        if not terms:
            raise ValueError("most_similar needs a positive or a negative term")
        if topn is None or "k" in settings:
            raise TypeError("topn must give the number of words; len(model) asks for all")
        if topn < 1:
            return []
        words = [term for term in terms if not isinstance(term[0], np.ndarray)]
        vectors = [weight * term for term, weight in terms if isinstance(term, np.ndarray)]
        if restrict_vocab:
            settings["limit"] = restrict_vocab
        start = [np.sum(vectors, axis=0)] if vectors else None
        matches = self.search_sums([words], min(topn, len(self)), vectors=start, **settings)
        if matches.ids[0, 0] == NO_WORD:
            self[[word for word, _ in words]]  # This names the word that is to blame, if one is.
        return self._ranking(matches, [word for word, _ in words])

    def similar_by_word(
        self, word: Key, topn: int = 10, restrict_vocab: int | None = None
    ) -> Ranking:
        return self.most_similar(word, None, topn, restrict_vocab)

    similar_by_key = similar_by_word

    def similar_by_vector(
        self, vector: ArrayLike, topn: int = 10, restrict_vocab: int | None = None
    ) -> Ranking:
        return self.most_similar(np.asarray(vector, np.float32), None, topn, restrict_vocab)

    def doesnt_match(self, words: Iterable[Key]) -> Key:
        """The word that is least like the others. Those with nothing to go on are passed over."""
        check_several(words, "a list of words")
        words = [word for word in words if isinstance(word, str) or word in self]
        origins = zip(words, self.origins(words), strict=True)
        usable = [word for word, origin in origins if origin != Origin.NOTHING]
        if not usable:
            raise ValueError(f"the model has nothing to go on for any of {words!r:.200}")
        return usable[self.odd_one_out(usable)]
