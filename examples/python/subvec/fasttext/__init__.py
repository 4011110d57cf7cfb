"""fastText's Python interface, so that a script needs only `import subvec.fasttext as fasttext`."""

from . import FastText
from ._training import train_supervised, train_unsupervised
from .FastText import BOW, EOS, EOW, load_model, tokenize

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
