"""subvec.h as ctypes sees it."""

import ctypes
import os
from collections.abc import Iterable
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double
from ctypes import c_int32 as i32
from ctypes import c_size_t as size
from ctypes import c_uint32 as u32
from ctypes import c_uint64 as u64
from ctypes import c_void_p as ptr

from ._errors import ARGUMENT, failure

Path = str | os.PathLike[str]


def _locate() -> str:
    """pip builds the library into the package. Run from a checkout, it uses the system's."""
    built = os.path.join(os.path.dirname(__file__), "native", "lib", "libsubvec.so.1")
    return os.environ.get("SUBVEC_LIBRARY", built if os.path.exists(built) else "libsubvec.so.1")


try:
    library = ctypes.CDLL(_locate())
except OSError as cause:
    raise ImportError(f"install libsubvec, or set SUBVEC_LIBRARY to its path: {cause}") from cause


class Sized(ctypes.Structure):
    """A struct that starts with its own size."""

    def __init__(self, *fields: object) -> None:
        super().__init__(ctypes.sizeof(self), *fields)


class sv_error(Sized):
    _fields_ = (("size", u64), ("status", i32), ("message", ctypes.c_char * 500))


class sv_option_info(Sized):
    _fields_ = (
        ("size", u64),
        ("name", c_char_p),
        ("help", c_char_p),
        ("default_value", c_char_p),
        ("choices", c_char_p),
        ("minimum", c_double),
        ("maximum", c_double),
        ("scopes", u32),
        ("type", i32),
    )


class sv_progress(Sized):
    _fields_ = (
        ("size", u64),
        ("fraction", c_double),
        ("words_per_second", c_double),
        ("loss", c_double),
        ("seconds_left", c_double),
        ("learning_rate", c_double),
        ("bytes_sent", u64),
    )


class sv_search(Sized):
    _fields_ = (
        ("size", u64),
        ("k", u32),
        ("limit", u32),
        ("threads", u32),
        ("analogy", i32),
        ("excluded", ptr),
        ("excluded_count", size),
        ("approximate", u32),
        ("recall", ctypes.c_float),
    )


class sv_labelling(Sized):
    _fields_ = (("size", u64), ("k", u32), ("threads", u32), ("threshold", ctypes.c_float))


class sv_score(Sized):
    _fields_ = (
        ("size", u64),
        ("kind", i32),
        ("name", ptr),
        ("name_length", size),
        ("questions", u64),
        ("answered", u64),
        ("correct", u64),
        ("spearman", c_double),
        ("pearson", c_double),
    )


class sv_model_info(Sized):
    _fields_ = (
        ("size", u64),
        ("format", c_char_p),
        ("storage", c_char_p),
        ("tokens", u64),
        ("stored_buckets", u64),
        ("phrases", u64),
        ("dropped_rows", u64),
        ("has_output", u32),
        ("is_mapped", u32),
        ("index_cells", u64),
    )


class sv_sums(Sized):
    _fields_ = (
        ("size", u64),
        ("count", size),
        ("starts", ptr),
        ("text", c_char_p),
        ("offsets", ptr),
        ("weights", ptr),
        ("vectors", ptr),
    )


class sv_documents(Sized):
    _fields_ = (
        ("size", u64),
        ("count", size),
        ("paths", POINTER(c_char_p)),
        ("texts", c_char_p),
        ("text_offsets", ptr),
        ("keys", c_char_p),
        ("key_offsets", ptr),
    )


class sv_pairing(Sized):
    _fields_ = (
        ("size", u64),
        ("above", ctypes.c_float),
        ("recall", ctypes.c_float),
        ("limit", u32),
        ("threads", u32),
    )


class sv_verdicts(Sized):
    _fields_ = (
        ("size", u64),
        ("count", size),
        ("records", ptr),
        ("record_offsets", POINTER(size)),
        ("matches", ptr),
        ("match_offsets", POINTER(size)),
        ("labels", POINTER(u32)),
        ("label_offsets", POINTER(size)),
        ("header", ptr),
        ("header_length", size),
    )


sv_ngram_fn = CFUNCTYPE(i32, ptr, ptr, size, u32, ptr)
sv_pairs_fn = CFUNCTYPE(i32, ptr, ptr, size)
sv_verdicts_fn = CFUNCTYPE(i32, ptr, POINTER(sv_verdicts))
sv_read_fn = CFUNCTYPE(ctypes.c_int64, ptr, ptr, size)
sv_sentence_fn = CFUNCTYPE(i32, ptr, POINTER(c_char_p), POINTER(ptr), POINTER(size))
sv_progress_fn = CFUNCTYPE(i32, ptr, POINTER(sv_progress))
sv_score_fn = CFUNCTYPE(i32, ptr, POINTER(sv_score))

_STRING = (ptr, size)
_STRINGS = (ptr, ptr, size)
_BUFFER = (ptr, size)

# Each of these also takes an sv_error, and returns a status.
_FALLIBLE: dict[str, tuple[type, ...]] = {
    "sv_option_describe": (size, ptr),
    "sv_options_create": (ptr,),
    "sv_options_set": (ptr, ptr, ptr),
    "sv_options_get": (ptr, ptr, *_BUFFER),
    "sv_options_inherit": (ptr, ptr),
    "sv_corpus_create": (ptr, ptr),
    "sv_corpus_add_file": (ptr, ptr),
    "sv_corpus_add_stream": (ptr, sv_read_fn, ptr),
    "sv_corpus_add_sentences": (ptr, sv_sentence_fn, ptr),
    "sv_corpus_add_phrases": (ptr, *_STRINGS),
    "sv_corpus_add_phrase_file": (ptr, ptr),
    "sv_corpus_finish": (ptr, ptr),
    "sv_vocab_find": (ptr, *_STRING, ptr),
    "sv_vocab_word": (ptr, u32, ptr, ptr),
    "sv_vocab_view": (ptr, ptr, ptr, ptr),
    "sv_trainer_create": (ptr, ptr, ptr, ptr),
    "sv_trainer_create_from": (ptr, ptr, ptr, ptr),
    "sv_trainer_run": (ptr, sv_progress_fn, ptr),
    "sv_trainer_finish": (ptr, ptr),
    "sv_model_open": (ptr, ptr, ptr),
    "sv_model_create_from_vectors": (ptr, ptr, ptr, size, u32, ptr, ptr),
    "sv_model_save": (ptr, ptr, ptr),
    "sv_model_rows": (ptr, i32, u32, u32, *_BUFFER),
    "sv_model_refine": (ptr, ptr, ptr),
    "sv_model_shrink": (ptr, ptr, sv_progress_fn, ptr, ptr, ptr),
    "sv_model_word_vector": (ptr, *_STRING, *_BUFFER, ptr),
    "sv_model_word_vectors": (ptr, *_STRINGS, *_BUFFER, ptr),
    "sv_model_sentence_vector": (ptr, *_STRING, *_BUFFER),
    "sv_model_sentence_vectors": (ptr, *_STRINGS, *_BUFFER),
    "sv_model_similarity": (ptr, *_STRING, *_STRING, ptr),
    "sv_model_similarities": (ptr, *_STRINGS, *_BUFFER, ptr),
    "sv_model_search_words": (ptr, *_STRINGS, ptr, *_BUFFER),
    "sv_model_search_vectors": (ptr, ptr, size, ptr, *_BUFFER),
    "sv_model_search_analogies": (ptr, *_STRINGS, ptr, *_BUFFER),
    "sv_model_predict": (ptr, *_STRINGS, ptr, *_BUFFER),
    "sv_model_classify": (ptr, *_STRINGS, ptr, *_BUFFER),
    "sv_model_test": (ptr, ptr, ptr, ptr, ptr, *_BUFFER),
    "sv_model_quantize": (ptr, ptr, ptr, sv_progress_fn, ptr, ptr),
    "sv_corpus_autotune": (ptr, ptr, ptr, ptr, sv_progress_fn, ptr, ptr, ptr),
    "sv_model_open_memory": (*_BUFFER, ptr, ptr),
    "sv_model_describe": (ptr, ptr),
    "sv_model_check_mapping": (ptr,),
    "sv_model_view_vectors": (ptr, ptr, ptr),
    "sv_model_visit_ngrams": (ptr, *_STRING, sv_ngram_fn, ptr),
    "sv_model_ngram_bucket": (ptr, *_STRING, ptr),
    "sv_model_project": (ptr, *_STRINGS, *_BUFFER),
    "sv_model_search_sums": (ptr, ptr, ptr, *_BUFFER),
    "sv_model_search_texts": (ptr, ptr, *_STRINGS, ptr, *_BUFFER),
    "sv_model_odd_one_out": (ptr, *_STRINGS, ptr),
    "sv_model_embed": (ptr, ptr, ptr, sv_progress_fn, ptr, ptr),
    "sv_model_build_index": (ptr, ptr, sv_progress_fn, ptr),
    "sv_model_find_pairs": (ptr, ptr, sv_pairs_fn, sv_progress_fn, ptr),
    "sv_model_classify_file": (ptr, ptr, ptr, ptr, sv_verdicts_fn, ptr),
    "sv_model_evaluate": (ptr, ptr, ptr, sv_score_fn, ptr),
}
_INFALLIBLE: dict[str, tuple[type | None, ...]] = {  # the result, then the arguments
    "sv_version": (c_char_p,),
    "sv_option_count": (size,),
    "sv_vocab_size": (u32, ptr),
    "sv_model_dim": (u32, ptr),
    "sv_model_vocab": (ptr, ptr),
    "sv_model_labels": (ptr, ptr),
    "sv_model_options": (ptr, ptr),
    **{f"sv_{kind}_destroy": (None, ptr) for kind in ("options", "corpus", "trainer", "model")},
}


def _declare() -> None:
    fallible = {name: (i32, *arguments, ptr) for name, arguments in _FALLIBLE.items()}
    for name, (result, *arguments) in (fallible | _INFALLIBLE).items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments


_declare()
VERSION: str = library.sv_version().decode()


_ERROR_SIZE = ctypes.sizeof(sv_error)
_ErrorBytes = u64 * (_ERROR_SIZE // 8)


def call(name: str, *arguments: object) -> None:
    """Call the library, without the interpreter's lock, and raise its failure."""
    error = _ErrorBytes(_ERROR_SIZE)  # A Structure would take ten times as long to make.
    if status := getattr(library, name)(*arguments, error):
        raise failure(status, sv_error.from_buffer(error).message.decode(errors="replace"))


def unsigned(**numbers: int) -> Iterable[int]:
    """Check numbers for fields of 32 bits, which ctypes would wrap around."""
    for name, number in numbers.items():
        if not 0 <= number < 2**32:
            raise failure(ARGUMENT, f"{name} must be from 0 to {2**32 - 1}, not {number}")
    return numbers.values()


def c_string(text: Path) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise failure(ARGUMENT, f"{text!r} holds a null character")
    return encoded


class Handle(ptr):
    """Owns a library object. A running call holds a reference, so it never loses the object."""

    needs: object = None  # what must outlive it

    def __init__(self, kind: str) -> None:
        super().__init__()
        self._destroy = getattr(library, f"sv_{kind}_destroy")

    def __del__(self) -> None:
        self._destroy(self.value)

    def __reduce__(self) -> str:
        raise TypeError("a handle cannot be pickled or copied, but its model can")
