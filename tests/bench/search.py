#!/usr/bin/env python3
"""Time the index, one query at a time on one thread, beside exact search and Faiss.

Run it with a Python that has Faiss. Both libraries are called with their arguments ready made, so
that Python adds about a microsecond to each.
"""

import argparse
import ctypes
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from harness import Bench, make_parser, measure
from numpy.typing import NDArray
from recall_chart import Point, draw

Floats = NDArray[np.float32]
Ids = NDArray[np.int64]
K = 10
QUERIES = 1000
RECALLS = (0.8, 0.9, 0.95, 0.98, 0.99, 0.997)
DEFAULT_RECALL = 0.98


class Search(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_uint64),
        *((name, ctypes.c_uint32) for name in ("k", "limit", "threads", "analogy")),
        *((name, ctypes.c_size_t) for name in ("excluded", "excluded_count")),
        ("approximate", ctypes.c_uint32),
        ("recall", ctypes.c_float),
    )


class Library:
    """Any release's, with a model open in it."""

    def __init__(self, path: Path, model: Path) -> None:
        self.calls, self.model = ctypes.CDLL(str(path)), ctypes.c_void_p()
        options = ctypes.c_void_p()
        self.check(self.calls.sv_options_create(ctypes.byref(options), None))
        self.check(self.calls.sv_options_set(options, b"map", b"true", None))
        self.check(self.calls.sv_model_open(bytes(model), options, ctypes.byref(self.model), None))
        self.calls.sv_options_destroy(options)

    def __del__(self) -> None:
        self.calls.sv_model_destroy(self.model)

    @staticmethod
    def check(status: int) -> None:
        if status:
            raise RuntimeError(f"the library failed with status {status}")

    def search(self, queries: Floats, recall: float = 0) -> tuple[Ids, float]:
        settings = Search(ctypes.sizeof(Search), K, approximate=recall > 0, recall=recall)
        matches = np.zeros((len(queries), K, 2), np.uint32)
        one, k, search = ctypes.c_size_t(1), ctypes.c_size_t(K), ctypes.byref(settings)
        arguments = [
            (self.model, address(query), one, search, address(out), k, None)
            for query, out in zip(queries, matches, strict=True)
        ]
        seconds = time_each(self.calls.sv_model_search_vectors, arguments)
        return matches[:, :, 0].astype(np.int64), seconds


def address(array: NDArray[Any]) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def time_each(function: Callable[..., object], calls: list[Any]) -> float:
    start = time.perf_counter()
    for arguments in calls:
        if function(*arguments):
            raise RuntimeError("a search failed")
    return (time.perf_counter() - start) / len(calls)


def units(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-30), np.float32)


class Data:
    """Unit vectors, queries that are not among them, and the truth by NumPy."""

    def __init__(self, name: str, vectors: Floats) -> None:
        held = np.random.default_rng(1).choice(len(vectors), QUERIES, replace=False)
        self.name, self.queries = name, units(vectors[held])
        self.rows = units(np.delete(vectors, held, axis=0))
        scores = (part @ self.rows.T for part in np.array_split(self.queries, 10))
        self.least = np.concatenate([np.partition(part, -K)[:, -K] for part in scores])

    def point(self, search: Callable[[Floats], tuple[Ids, float]]) -> Point:
        """The best of three turns. Many lines are repeated, so a match that ties counts."""
        ids, seconds = min((search(self.queries) for _ in range(3)), key=lambda turn: turn[1])
        scores = np.einsum("qkd,qd->qk", self.rows[ids], self.queries)
        return Point(float(np.mean((scores >= self.least[:, None] - 1e-6) & (ids >= 0))), seconds)


class Result(NamedTuple):
    build_seconds: float
    curve: list[Point]

    def seconds_at(self, recall: float) -> float:
        """The quickest way to that recall, between any two settings that lie either side of it."""
        enough = [point for point in self.curve if point.recall >= recall]
        between = [
            np.interp(recall, (low.recall, high.recall), (low.seconds, high.seconds))
            for low in self.curve
            for high in enough
            if low.recall < recall
        ]
        return float(min(between + [point.seconds for point in enough], default=np.inf))


def faiss_results(data: Data, threads: int) -> Iterator[tuple[str, Result]]:
    import faiss  # only here, so that --no-faiss runs without it

    def build(recipe: str) -> tuple[Any, float]:
        faiss.omp_set_num_threads(threads)
        start = time.perf_counter()
        index = faiss.index_factory(data.rows.shape[1], recipe)
        index.train(data.rows)
        index.add(data.rows)
        faiss.omp_set_num_threads(1)
        return index, time.perf_counter() - start

    def search(queries: Floats) -> tuple[Ids, float]:
        scores, ids = np.zeros(K, np.float32), np.zeros((len(queries), K), np.int64)
        arguments = [
            (1, faiss.swig_ptr(query), K, faiss.swig_ptr(scores), faiss.swig_ptr(out))
            for query, out in zip(queries, ids, strict=True)
        ]
        return ids, time_each(index.search_c, arguments)

    def sweep(setting: str, values: tuple[int, ...]) -> Iterator[Point]:
        for value in values:
            faiss.ParameterSpace().set_index_parameter(index, setting, value)
            yield (point := data.point(search))
            if point.recall > 0.99:
                break

    index, seconds = build("HNSW32")
    curve = list(sweep("efSearch", (10, 16, 24, 32, 48, 64, 96, 128, 192, 256, 512)))
    yield "Faiss HNSW", Result(seconds, curve)
    cells = 2 ** round(np.log2(2 * len(data.rows) ** 0.5))
    index, seconds = build(f"IVF{cells},PQ{data.rows.shape[1] // 2}x4fsr,RFlat")
    # By default it keeps its best in a reservoir, which aborts on as many ties as the lines have.
    faiss.downcast_index(index.base_index).implem = 10
    curve = []
    for index.k_factor in (4, 12):
        curve += sweep("nprobe", (1, 2, 4, 8, 16, 24, 32, 48, 64))
    yield "Faiss IVF", Result(seconds, curve)


class SearchBench(Bench):
    def __init__(self, settings: argparse.Namespace) -> None:
        super().__init__(settings)
        self.library = settings.build / "lib/libsubvec.so"
        self.plain, self.indexed = self.folder / "plain.sv", self.folder / "indexed.sv"

    def run(self, *arguments: object) -> float:
        flags = ["-verbose", "0", "-thread", str(self.settings.threads)]
        return measure([self.subvec, *map(str, arguments), *flags]).seconds

    def vectors_of(self, name: str) -> Floats:
        if name == "million":
            draw = np.random.default_rng(1)
            centres = draw.standard_normal((2000, 100), np.float32)
            noise = draw.standard_normal((1_000_000 + QUERIES, 100), np.float32)
            return np.asarray(centres[draw.integers(len(centres), size=len(noise))] + noise)
        dim, words = int(name.removeprefix("lines-")), self.folder / "words.sv"
        self.run("skipgram", "-input", self.settings.corpus, "-output", words, "-dim", dim)
        seconds = self.run("embed", words, "-input", self.settings.corpus, "-output", self.plain)
        library = Library(self.library, self.plain)
        library.calls.sv_model_vocab.restype = ctypes.c_void_p
        vocab = ctypes.c_void_p(library.calls.sv_model_vocab(library.model))
        rows = np.empty((library.calls.sv_vocab_size(vocab), dim), np.float32)
        out = address(rows), ctypes.c_size_t(rows.size)
        library.check(library.calls.sv_model_rows(library.model, 0, 0, len(rows), *out, None))
        print(f"{name}: embedded {len(rows)} lines in {seconds:.2f} s")
        return rows

    def store(self, rows: Floats) -> None:
        source = self.folder / "rows.w2v"
        with source.open("wb") as file:
            file.write(b"%d %d\n" % rows.shape)
            file.writelines(b"%d %s" % (key, row.tobytes()) for key, row in enumerate(rows))
        self.run("convert", source, self.plain)

    def first_answer(self, query: Floats) -> float:
        """From before opening. The file is in the page cache, but none of it is mapped yet."""
        start = time.perf_counter()
        library = Library(self.library, self.indexed)
        library.search(query[None], DEFAULT_RECALL)
        return time.perf_counter() - start

    def ours(self, data: Data) -> Result:
        self.store(data.rows)
        seconds = self.run("index", self.plain, self.indexed)
        first = max(self.first_answer(query) for query in data.queries[:5])
        growth = self.indexed.stat().st_size - self.plain.stat().st_size
        print(f"{data.name}: the index is {growth / 1e6:.1f} MB; first answer {1e3 * first:.2f} ms")
        for name, path in (("now", self.library), ("baseline", self.settings.baseline_library)):
            if path:
                exact = Library(path, self.plain)
                each = min(exact.search(data.queries[:40])[1] for _ in range(3))
                print(f"{data.name}: exact search, {name}, {1e3 * each:.2f} ms")
        library = Library(self.library, self.indexed)
        searches = (lambda queries, r=recall: library.search(queries, r) for recall in RECALLS)
        return Result(seconds, [data.point(search) for search in searches])

    def compare(self, data: Data) -> dict[str, list[Point]]:
        results = {"subvec": self.ours(data)}
        default = results["subvec"].curve[RECALLS.index(DEFAULT_RECALL)]
        if not self.settings.no_faiss:
            results |= faiss_results(data, self.settings.threads)
        for name, result in results.items():
            curve = " ".join(f"{p.recall:.3f}/{1e6 * p.seconds:.0f}" for p in result.curve)
            each = f"{1e6 * result.seconds_at(default.recall):.0f} µs at {default.recall:.3f}"
            built = f"built in {result.build_seconds:.1f} s"
            print(f"{data.name}: {name}: {built}; {each} ({curve})", flush=True)
        return {name: result.curve for name, result in results.items()}

    def pairs(self, data: Data) -> None:
        """Plant copies of 2,000 rows, turned by random angles to cosines from 0.95 to 1."""
        draw = np.random.default_rng(2)
        originals = draw.choice(np.flatnonzero(data.rows.any(axis=1)), 2000, replace=False)
        rows = data.rows[originals]
        noise = draw.standard_normal(rows.shape, np.float32)
        across = units(noise - rows * np.sum(noise * rows, axis=1, keepdims=True))
        cosines = draw.uniform(0.9501, 1, (len(rows), 1)).astype(np.float32)
        self.store(np.concatenate([data.rows, cosines * rows + (1 - cosines**2) ** 0.5 * across]))
        planted = {b"%d\t%d" % (row, len(data.rows) + i) for i, row in enumerate(originals)}
        listing = self.folder / "pairs.tsv"
        start = time.perf_counter()
        with listing.open("wb") as file:
            command = [self.subvec, "pairs", self.plain, "-thread", str(self.settings.threads)]
            subprocess.run([str(part) for part in command], stdout=file, check=True)
        seconds = time.perf_counter() - start
        with listing.open("rb") as lines:
            hits = [line.rpartition(b"\t")[0] in planted for line in lines]
        share = sum(hits) / len(planted)
        print(f"{data.name}: {len(hits)} pairs in {seconds:.1f} s, with {share:.2%} of the planted")


def main() -> None:
    sets = ["lines-100", "lines-300", "million"]
    parser = make_parser(__doc__)
    parser.add_argument("--sets", nargs="+", default=sets, help="million, or lines-DIM")
    parser.add_argument("--baseline-library", type=Path, help="another build's libsubvec.so")
    parser.add_argument("--no-faiss", action="store_true")
    parser.add_argument("--no-pairs", action="store_true")
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    bench = SearchBench(parser.parse_args())
    curves = {}
    for name in bench.settings.sets:
        data = Data(name, bench.vectors_of(name))
        curves[name] = bench.compare(data)
        if not bench.settings.no_pairs:
            bench.pairs(data)
    if bench.settings.chart:
        bench.settings.chart.write_text(draw(curves), encoding="utf-8")


if __name__ == "__main__":
    main()
