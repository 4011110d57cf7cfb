"""fastText's two training functions, in terms of the package's own."""

from typing import Any

from .._model import Model
from .._train import autotune, train
from .FastText import _FastText, as_value_errors, load_model

# The arguments, in the order in which they may be given without their names.
_COMMON = (
    "lr",
    "dim",
    "ws",
    "epoch",
    "minCount",
    "minCountLabel",
    "minn",
    "maxn",
    "neg",
    "wordNgrams",
    "loss",
    "bucket",
    "thread",
    "lrUpdateRate",
    "t",
    "label",
    "verbose",
    "pretrainedVectors",
    "seed",
)
_TUNING = (
    "autotuneValidationFile",
    "autotuneMetric",
    "autotunePredictions",
    "autotuneDuration",
    "autotuneModelSize",
)

_SPELLINGS = {
    "text": "text_",
    "min_count": "minCount",
    "word_ngrams": "wordNgrams",
    "lr_update_rate": "lrUpdateRate",
    "label_prefix": "label",
    "pretrained_vectors": "pretrainedVectors",
    "autotuneMetric": "autotune-metric",
    "autotunePredictions": "autotune-predictions",
    "autotuneDuration": "autotune-duration",
    "autotuneModelSize": "autotune-modelsize",
}

# With these, text is read as fastText reads it, and a model answers as its saved .bin will.
_AS_FASTTEXT = {
    "inputFormat": "text",
    "text_": "bytes",
    "label": "__label__",
    "spelling": "strict",
    "sentence": "fasttext",
}


def train_unsupervised(*arguments: Any, **keywords: Any) -> _FastText:
    """Takes fastText's arguments, and any of the library's options."""
    return _train(_name(("input", "model", *_COMMON), arguments, keywords))


def train_supervised(*arguments: Any, **keywords: Any) -> _FastText:
    """Takes fastText's arguments, and any of the library's options."""
    return _train(
        _name(("input", *_COMMON, *_TUNING), arguments, keywords) | {"model": "supervised"}
    )


def _name(
    names: tuple[str, ...], arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> dict[str, Any]:
    given = [*zip(names, arguments, strict=False), *keywords.items()]
    options = {_SPELLINGS.get(name, name): value for name, value in given}
    if len(options) != len(arguments) + len(keywords):
        raise TypeError("there are too many arguments, or one is given twice")
    if "input" not in options:
        raise TypeError("the argument 'input' is missing")
    # fastText takes an empty string for a file or a size that is not wanted.
    return {
        name: value
        for name, value in options.items()
        if not (isinstance(value, str) and value == "" and name != "input")
    }


@as_value_errors()
def _train(options: dict[str, Any]) -> _FastText:
    source = options.pop("input")
    options.pop("verbose", None)
    validation = options.pop("autotuneValidationFile", None)
    vectors = options.pop("pretrainedVectors", None)
    parent: Model | None = load_model(vectors).subvec_model if vectors else None
    options = _AS_FASTTEXT | options
    if validation:
        return _FastText(autotune(source, validation, parent=parent, **options))
    return _FastText(train(source, parent=parent, **options))
