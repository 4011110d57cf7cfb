"""Reading a corpus, and training on it."""

import codecs
import ctypes
import io
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, MutableSequence
from ctypes import byref
from typing import Any

from ._callbacks import Relay
from ._library import Handle, Path, c_string, call, library, sv_read_fn, sv_sentence_fn
from ._model import Model
from ._options import Scope, Value, make_options
from ._progress import Watcher, progress_callback
from ._strings import Sentence, Strings, as_paths, as_tokens, check_several, encode

_LINES_AT_ONCE = 4096

Text = Path | Iterable[Path | Sentence]
Phrases = Path | Iterable[str] | None


def train(
    text: Text,
    *,
    parent: Model | None = None,
    phrase_list: Phrases = None,
    progress: Watcher | None = None,
    **options: Value,
) -> Model:
    """Train on a file or folder, on a list of them, or on sentences, which are read once.

    A sentence is a string, which the library splits, or a list of tokens or integer ids. Strings
    are read as the lines of a file are, so they may be JSON Lines or CSV. With a `parent`, training
    goes on from a copy of that model. `phrase_list` is a file of phrases to join, or the phrases
    themselves. Ctrl-C stops training, as does an exception from `progress`.
    """
    settings = make_options(Scope.CORPUS | Scope.TRAIN, options)
    source = None if parent is None else parent.handle
    corpus = _read(text, settings, source, phrase_list)
    trainer, model = Handle("trainer"), Handle("model")
    create = "sv_trainer_create_from" if source else "sv_trainer_create"
    call(create, corpus, source, settings, byref(trainer))
    trainer.needs = corpus
    with Relay() as relay:
        call("sv_trainer_run", trainer, progress_callback(relay, progress), None)
    call("sv_trainer_finish", trainer, byref(model))
    return Model(model)


def autotune(
    text: Text,
    validation: Path,
    *,
    parent: Model | None = None,
    progress: Watcher | None = None,
    **options: Value,
) -> Model:
    """Train classifiers for `autotune_duration` seconds, and give the best on `validation`."""
    settings = make_options(Scope.CORPUS | Scope.TRAIN, {**options, "model": "supervised"})
    source = None if parent is None else parent.handle
    corpus, model = _read(text, settings, source), Handle("model")
    with Relay() as relay:
        arguments = settings, progress_callback(relay, progress), None, byref(model), None
        call("sv_corpus_autotune", corpus, source, c_string(validation), *arguments)
    return Model(model)


def quantize(
    model: Model, text: Text | None = None, *, progress: Watcher | None = None, **options: Value
) -> Model:
    """Make a classifier that can be saved as .ftz. After a `cutoff`, it is retrained on `text`."""
    scope = Scope.CORPUS | Scope.TRAIN | Scope.SHRINK
    settings, source = make_options(scope, {**options, "model": "supervised"}), model.handle
    corpus, small = None if text is None else _read(text, settings, source), Handle("model")
    with Relay() as relay:
        callback = progress_callback(relay, progress)
        call("sv_model_quantize", source, corpus, settings, callback, None, byref(small))
    return Model(small)


def _read(text: Text, settings: Handle, source: Handle | None, phrases: Phrases = None) -> Handle:
    """Make a corpus. `settings` first inherit from the model that training will start from."""
    if source:
        call("sv_options_inherit", settings, library.sv_model_options(source))
    corpus = Handle("corpus")
    call("sv_corpus_create", settings, byref(corpus))
    if isinstance(phrases, str | os.PathLike):
        call("sv_corpus_add_phrase_file", corpus, c_string(phrases))
    elif phrases is not None:
        call("sv_corpus_add_phrases", corpus, *Strings(phrases).arguments())
    if (paths := as_paths(text, must_exist=False)) is not None:
        _add_files(corpus, iter(paths))
    else:
        check_several(text, "a path, or sentences")
        for add, run in itertools.groupby(text, _choose_adder):  # type: ignore[arg-type]
            add(corpus, run)
    call("sv_corpus_finish", corpus, library.sv_model_vocab(source) if source else None)
    return corpus


def _choose_adder(item: object) -> Callable[[Handle, Iterator[Any]], None]:
    if isinstance(item, str):
        return _add_lines
    return _add_files if isinstance(item, os.PathLike) else _add_tokens


def _add_files(corpus: Handle, paths: Iterator[Path]) -> None:
    for path in paths:
        call("sv_corpus_add_file", corpus, c_string(path))


def _add_lines(corpus: Handle, lines: Iterator[Any]) -> None:
    # The mark says that this is UTF-8, and keeps it from being taken for the start of an archive.
    pending = io.BytesIO(codecs.BOM_UTF8)

    def give(buffer: int, capacity: int) -> int:
        nonlocal pending
        if not (piece := pending.read(capacity)):
            batch = [line.removesuffix("\n") for line in itertools.islice(lines, _LINES_AT_ONCE)]
            pending = io.BytesIO(encode("\n".join([*batch, ""])))
            piece = pending.read(capacity)
        ctypes.memmove(buffer, piece, len(piece))
        return len(piece)

    with Relay() as relay:
        call("sv_corpus_add_stream", corpus, sv_read_fn(relay.guard(give)), None)


def _add_tokens(corpus: Handle, sentences: Iterator[object]) -> None:
    held: list[object] = []  # The library reads a sentence after the callback has returned.

    def give(
        text: MutableSequence[object], offsets: MutableSequence[int], count: MutableSequence[int]
    ) -> int:
        for sentence in sentences:
            tokens = list(map(encode, as_tokens(sentence)))
            joined = b"".join(tokens)
            ends = (ctypes.c_size_t * (len(tokens) + 1))()
            ends[1:] = list(itertools.accumulate(map(len, tokens)))
            held[:] = joined, ends
            text[0], offsets[0], count[0] = joined, ctypes.addressof(ends), len(tokens)
            return 1
        return 0

    with Relay() as relay:
        call("sv_corpus_add_sentences", corpus, sv_sentence_fn(relay.guard(give)), None)
