"""What callers give as words and sentences, and the library's packed form of them."""

import ctypes
import itertools
import os
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

# An integer, such as an item's id, stands for the word that spells it, and never for a row number.
Key = str | int | np.integer[Any]
Sentence = str | Iterable[Key]

_FEW = 16


def encode(text: str) -> bytes:
    """Words that are not UTF-8 come and go as surrogates, as file names do."""
    return str.encode(text, "utf-8", "surrogateescape")


def decode(address: int | None, length: int) -> str:
    return ctypes.string_at(address or 0, length).decode("utf-8", "surrogateescape")


def refuse(item: object, expected: str) -> TypeError:
    is_missing = item is None or str(item) in ("nan", "<NA>")
    advice = "; drop or fill missing values first" if is_missing else ""
    return TypeError(f"expected {expected}, not {type(item).__name__} {item!r:.60}{advice}")


def as_word(key: object) -> str:
    if isinstance(key, str):
        return key
    if isinstance(key, int | np.integer) and not isinstance(key, bool):
        return str(key)
    raise refuse(key, "a string or an integer id")


def check_several(items: object, expected: str) -> None:
    """Refuse what could be iterated over, but would give letters, bytes or column names."""
    if hasattr(items, "columns"):
        raise TypeError(f"expected {expected}, not a whole table; choose one of its columns")
    if isinstance(items, str):
        raise TypeError(f"expected {expected}, not one string")
    if isinstance(items, bytes | bytearray) or not hasattr(items, "__iter__"):
        raise refuse(items, expected)


def as_tokens(sentence: Any) -> list[str]:
    check_several(sentence, "a string or a list of tokens")
    return [token if token.__class__ is str else as_word(token) for token in sentence]


def as_sentence(sentence: object) -> str:
    """Tabs keep a token whole if it is a word of the model that contains spaces."""
    return sentence if isinstance(sentence, str) else "\t".join(as_tokens(sentence))


def as_paths(source: object, *, must_exist: bool) -> list[str | os.PathLike[str]] | None:
    """The files that `source` names, or None if it is text.

    The strings of a list are names if each has an extension or a slash, and one of them exists.
    Where lone words would be useless as text, it is enough that none has a space.
    """
    if isinstance(source, str | os.PathLike):
        return [source]
    if not isinstance(source, list | tuple) or not all(map(_could_be_path, source)):
        return None
    is_named = any(isinstance(item, os.PathLike) or os.path.exists(item) for item in source)
    is_useless = not must_exist and source and not any(" " in str(item) for item in source)
    return list(source) if is_named or is_useless else None


def _could_be_path(item: object) -> bool:
    if isinstance(item, str):
        return bool(re.search(r"/|\.\w{1,6}\Z", item))
    return isinstance(item, os.PathLike)


class Strings:
    """Strings packed once, for any number of batch calls."""

    def __init__(self, strings: Iterable[Any], convert: Callable[[Any], str] = as_word) -> None:
        check_several(strings, "several strings")
        items = strings if isinstance(strings, list | tuple) else list(strings)
        # One join and one encoding cost far less than a step of Python for each string.
        try:
            joined = encode("\0".join(items))
        except TypeError:
            items = _convert_each(items, convert)
            joined = encode("\0".join(items))
        self.offsets = np.zeros(len(items) + 1, np.intp)
        self.text = joined.translate(None, b"\0")
        if len(items) > _FEW and len(joined) - len(self.text) == len(items) - 1:
            gaps = np.flatnonzero(np.frombuffer(joined, np.uint8) == 0)
            np.subtract(gaps, np.arange(len(gaps)), out=self.offsets[1:-1])
            self.offsets[-1] = len(self.text)
        else:  # There are too few for NumPy to pay, or they hold null characters of their own.
            encoded = [encode(item) for item in items]
            self.text = b"".join(encoded)
            self.offsets[1:] = list(itertools.accumulate(map(len, encoded)))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def as_lines(self) -> "Strings":
        """The same strings, each followed by a line feed."""
        lines = Strings([])
        text = np.frombuffer(self.text, np.uint8)
        lines.text = np.insert(text, self.offsets[1:], ord("\n")).tobytes()
        lines.offsets = self.offsets + np.arange(len(self.offsets))
        return lines

    def arguments(self, group: int = 1) -> tuple[bytes, object, int]:
        """The text, the offsets and the number of groups of this size, as C takes them."""
        if len(self) % group:
            raise ValueError(f"expected groups of {group} strings, but there are {len(self)}")
        return self.text, self.offsets.ctypes, len(self) // group


def _convert_each(items: Iterable[object], convert: Callable[[Any], str]) -> list[str]:
    converted: list[str] = []
    try:
        for item in items:
            converted.append(convert(item))
    except TypeError as cause:
        raise TypeError(f"item {len(converted)}: {cause}") from None
    return converted


Words = Strings | Iterable[Key]
Sentences = Strings | Iterable[Sentence]


def pack_words(words: Words, convert: Callable[[Any], str] = as_word) -> Strings:
    return words if isinstance(words, Strings) else Strings(words, convert)


def pack_sentences(sentences: Sentences) -> Strings:
    return sentences if isinstance(sentences, Strings) else Strings(sentences, as_sentence)
