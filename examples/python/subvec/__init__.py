"""Word vectors with character n-grams, from libsubvec.

    model = subvec.train("corpus.txt", dim=100, minCount=5)
    model.neighbours("king")

Keyword options are the library's own, which OPTIONS describes. subvec.fasttext has the interface of
fastText's module, and subvec.sklearn a transformer for scikit-learn.
"""

from ._classify import Accuracy, Tally, Verdict
from ._errors import (
    ArgumentError,
    DataError,
    DivergedError,
    Error,
    FileError,
    NotFoundError,
    OptionError,
    OutOfMemoryError,
    UnsupportedError,
)
from ._library import VERSION as __version__
from ._lookup import Info, Origin
from ._model import Model, Score
from ._options import OPTIONS, Option
from ._progress import Progress
from ._search import Matches, Pairs
from ._strings import Strings
from ._train import autotune, quantize, train
from ._vocab import NO_WORD

__all__ = [
    "NO_WORD",
    "OPTIONS",
    "Accuracy",
    "ArgumentError",
    "DataError",
    "DivergedError",
    "Error",
    "FileError",
    "Info",
    "Matches",
    "Model",
    "NotFoundError",
    "Option",
    "OptionError",
    "Origin",
    "OutOfMemoryError",
    "Pairs",
    "Progress",
    "Score",
    "Strings",
    "Tally",
    "UnsupportedError",
    "Verdict",
    "__version__",
    "autotune",
    "quantize",
    "train",
]
