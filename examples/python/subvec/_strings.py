"""Lists of strings in the library's packed form."""

import ctypes
from collections.abc import Iterable

import numpy as np


def encode(text: str) -> bytes:
    """Words that are not UTF-8 come and go as surrogates, as file names do."""
    return str.encode(text, "utf-8", "surrogateescape")


def decode(address: int | None, length: int) -> str:
    return ctypes.string_at(address or 0, length).decode("utf-8", "surrogateescape")


class Strings:
    """Strings packed once, for any number of batch calls."""

    def __init__(self, strings: Iterable[str]) -> None:
        if isinstance(strings, str):
            raise TypeError("expected several strings, not one")
        items = strings if isinstance(strings, list | tuple) else list(strings)
        # One join and one encoding cost far less than a step of Python for each string.
        joined = encode("\0".join(items))
        gaps = np.flatnonzero(np.frombuffer(joined, np.uint8) == 0)
        self._offsets = np.zeros(len(items) + 1, np.intp)
        if len(gaps) == len(items) - 1:
            self._text = joined.translate(None, b"\0")
            np.subtract(gaps, np.arange(len(gaps)), out=self._offsets[1:-1])
            self._offsets[-1] = len(self._text)
        else:  # The strings hold null characters of their own.
            encoded = [encode(item) for item in items]
            self._text = b"".join(encoded)
            self._offsets[1:] = np.cumsum([len(item) for item in encoded])

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def as_lines(self) -> "Strings":
        """The same strings, each followed by a line feed."""
        lines = Strings([])
        text = np.frombuffer(self._text, np.uint8)
        lines._text = np.insert(text, self._offsets[1:], ord("\n")).tobytes()
        lines._offsets = self._offsets + np.arange(len(self._offsets))
        return lines

    def arguments(self, group: int = 1) -> tuple[bytes, object, int]:
        """The text, the offsets and the number of groups of this size, as C takes them."""
        if len(self) % group:
            raise ValueError(f"expected groups of {group} strings, but there are {len(self)}")
        return self._text, self._offsets.ctypes, len(self) // group


Texts = Strings | Iterable[str]


def pack(strings: Texts) -> Strings:
    return strings if isinstance(strings, Strings) else Strings(strings)
