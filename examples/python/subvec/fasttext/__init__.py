"""fastText's Python interface, so that a script needs only `import subvec.fasttext as fasttext`."""

from ._model import BOW, EOS, EOW, FastText, load_model, tokenize
from ._training import train_supervised, train_unsupervised

__all__ = [
    "BOW",
    "EOS",
    "EOW",
    "FastText",
    "load_model",
    "tokenize",
    "train_supervised",
    "train_unsupervised",
]
