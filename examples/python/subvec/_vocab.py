"""A model's words or labels as Python objects."""

import ctypes
import itertools
from ctypes import byref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._library import Handle, call, library
from ._strings import decode

NO_WORD = 2**32 - 1


def view(owner: Handle, address: int, count: int, dtype: DTypeLike) -> NDArray[Any]:
    """A read-only array over a model's memory, which keeps the model alive."""
    memory: Any = (ctypes.c_char * (count * np.dtype(dtype).itemsize)).from_address(address)
    memory.owner = owner
    return np.frombuffer(memoryview(memory).toreadonly(), dtype)


def _view_vocab(vocab: int) -> tuple[int, int, int]:
    text, offsets, counts = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    call("sv_vocab_view", vocab, byref(text), byref(offsets), byref(counts))
    return text.value or 0, offsets.value or 0, counts.value or 0


def list_words(owner: Handle, vocab: int | None) -> tuple[str, ...]:
    if not vocab:
        return ()
    text, offsets, _ = _view_vocab(vocab)
    ends = view(owner, offsets, library.sv_vocab_size(vocab) + 1, np.uint64).tolist()
    joined = view(owner, text, ends[-1], np.uint8).tobytes()
    spans = itertools.pairwise(ends)
    return tuple(joined[start:end].decode("utf-8", "surrogateescape") for start, end in spans)


def list_counts(owner: Handle, vocab: int | None) -> NDArray[np.uint64]:
    size = library.sv_vocab_size(vocab)
    counts = _view_vocab(vocab)[2] if vocab else 0
    return view(owner, counts, size, np.uint64) if counts else np.zeros(size, np.uint64)


def word_at(vocab: int, index: int) -> str:
    text, length = ctypes.c_void_p(), ctypes.c_size_t()
    call("sv_vocab_word", vocab, index, byref(text), byref(length))
    return decode(text.value, length.value)
