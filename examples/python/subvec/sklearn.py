"""A scikit-learn transformer from texts to their sentence vectors."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ._library import Path
from ._lookup import Floats
from ._model import Model
from ._options import Value
from ._strings import Sentence, check_several
from ._train import train


class SentenceVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Takes strings or lists of tokens, as a list or a column.

    `model` is a Model, or the path of one, which fit() opens with `options`. If it is None, fit()
    trains one on its texts, with `options`. The model in use is `model_`.
    """

    def __init__(
        self, model: Model | Path | None = None, options: Mapping[str, Value] | None = None
    ) -> None:
        self.model = model
        self.options = options

    def fit(self, X: Iterable[Sentence], y: object = None) -> "SentenceVectorizer":
        options: dict[str, Any] = dict(self.options or {})
        if isinstance(self.model, Model):
            if options:
                raise ValueError("options cannot change a model that is already open")
            self.model_ = self.model
        elif self.model is not None:
            self.model_ = Model.open(self.model, **options)
        else:
            # The texts must not be taken for the names of files, or for the rows of a table.
            check_several(X, "several texts")
            self.model_ = train(iter(X), **{"inputFormat": "text", **options})
        return self

    def fit_transform(self, X: Iterable[Sentence], y: object = None) -> Floats:
        texts = list(X) if isinstance(X, Iterator) else X  # Training would use up a generator.
        return self.fit(texts).transform(texts)

    def transform(self, X: Iterable[Sentence]) -> Floats:
        check_is_fitted(self)
        return self.model_.sentence_vectors(X)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array([f"sentencevectorizer{d}" for d in range(self.model_.dim)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
