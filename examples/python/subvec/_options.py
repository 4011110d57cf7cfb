"""Keyword options, from the library's own table."""

import enum
from collections.abc import Mapping
from ctypes import byref
from typing import NamedTuple

import numpy as np

from ._errors import OPTION, failure
from ._library import Handle, c_string, call, library, sv_option_info

Value = bool | int | float | str


class Scope(enum.IntFlag):
    CORPUS = 1
    TRAIN = 2
    SAVE = 4
    OPEN = 8
    EVALUATE = 16
    SHRINK = 32
    REFINE = 64
    CLASSIFY = 128
    EMBED = 256
    INDEX = 512


class Option(NamedTuple):
    name: str
    help: str
    default: str
    choices: tuple[str, ...]
    minimum: float
    maximum: float
    scopes: Scope


def _describe(index: int) -> Option:
    info = sv_option_info()
    call("sv_option_describe", index, byref(info))
    return Option(
        info.name.decode(),
        info.help.decode(),
        info.default_value.decode(),
        tuple(info.choices.decode().split("|")) if info.choices else (),
        info.minimum,
        info.maximum,
        Scope(info.scopes),
    )


OPTIONS = {option.name: option for option in map(_describe, range(library.sv_option_count()))}


# gensim's keywords, and what to write here instead.
_GENSIM = {
    "vector_size": "dim",
    "size": "dim",
    "window": "ws",
    "epochs": "epoch",
    "iter": "epoch",
    "alpha": "lr",
    "min_count": "minCount",
    "max_vocab_size": "vocabMemory, in MB",
    "max_final_vocab": "maxVocab",
    "sample": "t",
    "negative": "neg",
    "ns_exponent": "negPower",
    "min_n": "minn",
    "max_n": "maxn",
    "workers": "thread",
    "sg": 'model="skipgram" or model="cbow"',
    "hs": 'loss="hs"',
    "shrink_windows": 'reach="fixed" or reach="drawn"',
    "callbacks": "progress",
    "limit": "firstWords",
    "mmap": "map=True",
    "binary": 'format="w2v" to save, and nothing to open',
}


def make_options(scope: Scope, values: Mapping[str, Value]) -> Handle:
    options = Handle("options")
    call("sv_options_create", byref(options))
    for keyword, value in values.items():
        # text_ is for the option that shares its name with train()'s argument.
        name = keyword.removesuffix("_").replace("_", "-")  # as in autotune-duration
        applies = name in OPTIONS and OPTIONS[name].scopes & scope
        if keyword in _GENSIM and not applies:
            raise failure(OPTION, f"{keyword} is gensim's keyword; use {_GENSIM[keyword]}")
        if name in OPTIONS and not applies:
            raise failure(OPTION, f"option {name} has no bearing on this call")
        text = str(value).lower() if isinstance(value, bool | np.bool_) else str(value)
        call("sv_options_set", options, c_string(name), c_string(text))
    return options
