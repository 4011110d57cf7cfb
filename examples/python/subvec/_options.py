"""Keyword options, from the library's own table."""

import enum
from collections.abc import Mapping
from ctypes import byref
from typing import NamedTuple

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


def make_options(scope: Scope, values: Mapping[str, Value]) -> Handle:
    options = Handle("options")
    call("sv_options_create", byref(options))
    for keyword, value in values.items():
        name = keyword.replace("_", "-")  # as in autotune-duration
        if name in OPTIONS and not OPTIONS[name].scopes & scope:
            raise failure(OPTION, f"option {name} has no bearing on this call")
        text = str(value).lower() if isinstance(value, bool) else str(value)
        call("sv_options_set", options, c_string(name), c_string(text))
    return options
