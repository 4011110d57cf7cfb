"""A model: making, saving and copying one. Its base classes hold the questions that it answers."""

import ctypes
import tempfile
from collections.abc import Callable, Sequence
from ctypes import byref
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._callbacks import Relay
from ._classify import Classifying
from ._gensim import GensimHabits
from ._library import Handle, Path, c_string, call, sv_documents, sv_score, sv_score_fn
from ._options import Scope, Value, make_options
from ._progress import Watcher, progress_callback
from ._strings import Sentences, Words, as_paths, decode, pack_sentences, pack_words

_SCORE_KINDS = ("similarity", "section", "analogies")


class Score(NamedTuple):
    kind: str  # "similarity", "section" or "analogies"
    name: str
    questions: int
    answered: int
    correct: int
    spearman: float
    pearson: float


class Model(GensimHabits, Classifying):
    """Comes from train(), Model.open() or Model.from_vectors(). Threads may query it at once.

    The library writes straight into the arrays that are returned, or into `out`.
    """

    @classmethod
    def open(cls, path: Path, **options: Value) -> "Model":
        """Open .sv, or a file of fastText's, word2vec's or GloVe's."""
        handle = Handle("model")
        call("sv_model_open", c_string(path), make_options(Scope.OPEN, options), byref(handle))
        return cls(handle)

    @classmethod
    def from_bytes(cls, contents: bytes, **options: Value) -> "Model":
        """Open the contents of such a file."""
        handle, settings = Handle("model"), make_options(Scope.OPEN, options)
        call("sv_model_open_memory", bytes(contents), len(contents), settings, byref(handle))
        return cls(handle)

    @classmethod
    def from_vectors(cls, keys: Words, vectors: ArrayLike, **options: Value) -> "Model":
        """Make a model from a copy of your own matrix, which has a row for each key."""
        keys, rows = pack_words(keys), np.require(vectors, np.float32, ["C", "A"])
        if rows.ndim != 2 or len(rows) != len(keys):
            raise ValueError(f"expected the shape ({len(keys)}, dim), not {rows.shape}")
        handle, settings = Handle("model"), make_options(Scope.OPEN, options)
        arguments = keys.text, keys.offsets.ctypes, rows.ctypes, *rows.shape, settings
        call("sv_model_create_from_vectors", *arguments, byref(handle))
        return cls(handle)

    def save(self, path: Path, **options: Value) -> None:
        call("sv_model_save", self.handle, c_string(path), make_options(Scope.SAVE, options))

    def to_bytes(self) -> bytes:
        """The contents of a .sv file of the model."""
        with tempfile.TemporaryFile() as file:
            self.save(f"/dev/fd/{file.fileno()}", format="sv")
            file.seek(0)
            return file.read()

    def __reduce__(self) -> tuple[Callable[[bytes], "Model"], tuple[bytes]]:
        return type(self).from_bytes, (self.to_bytes(),)

    def __copy__(self) -> "Model":
        """Nothing can change a model's vectors, so copies share them. Each is closed by itself."""
        return type(self)(self.handle)

    def __deepcopy__(self, _memo: object) -> "Model":
        return self.__copy__()

    def __enter__(self) -> "Model":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        size = "closed" if self._handle is None else f"{len(self)} words, dimension {self.dim}"
        return f"<subvec.Model: {size}>"

    def check_mapping(self) -> None:
        """Raise DataError if the model is mapped, and its file has been written into."""
        call("sv_model_check_mapping", self.handle)

    def evaluate(self, path: Path, **options: Value) -> list[Score]:
        """Score on a file of word pairs or of analogies. The last score is for the whole file."""
        scores = []

        def report(given: Sequence[sv_score]) -> int:
            score = given[0]
            figures = (getattr(score, name) for name in Score._fields[2:])
            name = decode(score.name, score.name_length)
            scores.append(Score(_SCORE_KINDS[score.kind], name, *figures))
            return 0

        settings = make_options(Scope.EVALUATE, options)
        with Relay() as relay:
            callback = sv_score_fn(relay.guard(report))
            call("sv_model_evaluate", self.handle, c_string(path), settings, callback, None)
        return scores

    def refine(self, **options: Value) -> "Model":
        """Make a model with better vectors, as training does by default."""
        refined = Handle("model")
        call("sv_model_refine", self.handle, make_options(Scope.REFINE, options), byref(refined))
        return Model(refined)

    def shrink(self, *, progress: Watcher | None = None, **options: Value) -> "Model":
        """Make a smaller model, which answers everything but predict()."""
        settings, shrunk = make_options(Scope.SHRINK, options), Handle("model")
        with Relay() as relay:
            callback = progress_callback(relay, progress)
            call("sv_model_shrink", self.handle, settings, callback, None, byref(shrunk), None)
        return Model(shrunk)

    def embed(
        self,
        documents: Path | Sentences,
        keys: Words | None = None,
        *,
        progress: Watcher | None = None,
        **options: Value,
    ) -> "Model":
        """Make a model of documents, from files or texts. By default they are numbered from 1."""
        if (paths := as_paths(documents, must_exist=True)) is not None:
            if keys is not None:
                raise TypeError("documents in files take their keys from keyField")
            given = sv_documents(len(paths), (ctypes.c_char_p * len(paths))(*map(c_string, paths)))
        else:
            texts = pack_sentences(documents)  # type: ignore[arg-type]
            given = sv_documents(len(texts), None, texts.text, texts.offsets.ctypes.data)
        if keys is not None:
            keys = pack_words(keys)
            if len(keys) != given.count:
                raise ValueError(f"there are {given.count} documents, but {len(keys)} keys")
            given.keys, given.key_offsets = keys.text, keys.offsets.ctypes.data
        settings, embedded = make_options(Scope.EMBED, options), Handle("model")
        with Relay() as relay:
            callback = progress_callback(relay, progress)
            call(
                "sv_model_embed",
                self.handle,
                byref(given),
                settings,
                callback,
                None,
                byref(embedded),
            )
        return Model(embedded)

    def build_index(self, *, progress: Watcher | None = None, **options: Value) -> None:
        """Give the model an index, for approximate=True. One that it has already stays.

        Its copies gain the index too. No other thread may use it, or them, meanwhile.
        """
        settings = make_options(Scope.INDEX, options)
        if self.info().index_cells == 0:
            with Relay() as relay:
                call(
                    "sv_model_build_index",
                    self.handle,
                    settings,
                    progress_callback(relay, progress),
                    None,
                )
