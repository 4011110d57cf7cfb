"""Word vectors with character n-grams, from libsubvec.

    model = subvec.train("corpus.txt", dim=100, minCount=5)
    model.neighbours("king")

The library is found by the system's loader, or at the path in SUBVEC_LIBRARY. Keyword options
are the library's own, which OPTIONS describes.
"""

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
from ._model import NO_WORD, Accuracy, Matches, Model, Score
from ._options import OPTIONS, Option
from ._progress import Progress
from ._strings import Strings
from ._train import autotune, quantize, train

__all__ = [
    "NO_WORD",
    "OPTIONS",
    "Accuracy",
    "ArgumentError",
    "DataError",
    "DivergedError",
    "Error",
    "FileError",
    "Matches",
    "Model",
    "NotFoundError",
    "Option",
    "OptionError",
    "OutOfMemoryError",
    "Progress",
    "Score",
    "Strings",
    "UnsupportedError",
    "__version__",
    "autotune",
    "quantize",
    "train",
]
