#!/usr/bin/env python3
"""Time opening, saving and queries, through C, Python and the program, beside the peers."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import numpy
from harness import HERE, Bench, clean_environment, make_parser, measure

Times = dict[str, float]


class ServingBench(Bench):
    def read_times(self, command: list[str]) -> Times:
        environment = clean_environment() | {
            "PYTHONPATH": str(HERE.parent.parent / "examples/python"),
            "SUBVEC_LIBRARY": str(self.settings.build / "lib/libsubvec.so"),
        }
        words = subprocess.check_output(command, text=True, env=environment).split()
        return dict(zip(words[::2], map(float, words[1::2]), strict=True))

    def in_c(self, path: str, works: str, mapped: bool = True, threads: int = 0) -> Times:
        command = [str(self.settings.build / "tests/bench_serving"), path]
        return self.read_times(
            [*command, str(threads or self.settings.threads), str(mapped).lower(), *works.split()]
        )

    def in_python(self, library: str, path: str, works: str) -> Times:
        command = [self.settings.gensim, str(HERE / "serving_python.py"), library, path]
        return self.read_times([*command, str(self.settings.threads), *works.split()])

    def write_queries(self, known: list[str]) -> None:
        draw = random.Random(1)
        unseen = [
            word[:2] + draw.choice("qxz") + word[2:] for word in draw.choices(known, k=50_000)
        ]
        with self.settings.corpus.open(encoding="utf-8") as corpus:
            sentences = [line.strip() for line, _ in zip(corpus, range(50_000), strict=False)]
        lists = {"known": draw.sample(known, 1000), "unseen": unseen, "sentences": sentences}
        for name, strings in lists.items():
            Path(f"{name}.txt").write_text("\n".join(strings) + "\n", encoding="utf-8")

    def files(self) -> None:
        Path("one.txt").write_text("river\n")
        fasttext = min(
            measure(["fasttext", "print-word-vectors", "m.bin"], Path("one.txt")).seconds
            for _ in range(3)
        )
        for path in ("m.sv", "m.bin"):
            mapped = min((self.in_c(path, "none") for _ in range(3)), key=lambda run: run["first"])
            row(
                f"map {path}, one vector ({mapped['bytes'] / 1e6:.1f} MB)",
                mapped["first"],
                fasttext,
                "fastText",
            )
        row(
            "read and verify m.sv",
            self.in_c("m.sv", "open", mapped=False)["open"],
            fasttext,
            "fastText",
        )
        gensim = self.in_python("gensim", "m.vec", "open save")
        row("read m.vec", self.in_c("m.vec", "open")["open"], gensim["open"], "gensim")
        row("write .vec", self.in_c("m.sv", "save")["save"], gensim["save"], "gensim")

    def queries(self) -> None:
        works = "one batch unseen sentences"
        ours, python = self.in_c("m.sv", works), self.in_python("subvec", "m.sv", works)
        gensim = self.in_python("gensim", "m.bin", works)
        for work in works.split():
            row(f"{work}, C", ours[work], gensim[work], "gensim")
            row(f"{work}, Python", python[work], gensim[work], "gensim")
        for command, source in (
            ("print-word-vectors", "unseen"),
            ("print-sentence-vectors", "sentences"),
        ):
            times = [
                measure([program, command, path], Path(f"{source}.txt")).seconds
                for program, path in ((self.subvec, "m.sv"), ("fasttext", "m.bin"))
            ]
            row(f"{source}, the program", times[0], times[1], "fastText")
        measure([self.subvec, "quantize", "m.sv", "int8.sv"])
        for work, seconds in self.in_c("int8.sv", "one batch").items():
            if work in works:
                row(f"{work}, int8", seconds, ours[work], "floats")
        if self.settings.analogies:
            shutil.copy(self.settings.analogies, "analogies.txt")
            row(
                "analogies",
                self.in_c("m.sv", "analogies")["analogies"],
                self.in_python("gensim", "m.vec", "analogies")["analogies"],
                "gensim",
            )

    def million(self) -> None:
        words = ["river", *(f"w{number}" for number in range(999_999))]
        draw = numpy.random.default_rng(1)
        with Path("large.w2v").open("wb") as file:
            file.write(b"1000000 300\n")
            for word in words:
                file.write(f"{word} ".encode() + draw.standard_normal(300, numpy.float32).tobytes())
        measure([self.subvec, "convert", "large.w2v", "large.sv"])
        self.write_queries(words)
        ours, gensim = (
            self.in_c("large.sv", "one batch"),
            self.in_python("gensim", "large.w2v", "one"),
        )
        row(f"a million words: map, one vector ({ours['bytes'] / 1e6:.1f} MB)", ours["first"])
        row("a million words: one", ours["one"], gensim["one"], "gensim")
        row("a million words: batch", ours["batch"])

    def reading(self) -> None:
        for path in (self.settings.corpus, *self.settings.texts):
            for threads in (1, self.settings.threads):
                seconds = self.in_c(str(path), "corpus", threads=threads)["corpus"]
                rate = path.stat().st_size / seconds / 1e6
                row(f"read {path.name} on {threads} ({rate:.0f} MB/s)", seconds)


def row(work: str, seconds: float, theirs: float = 0, peer: str = "") -> None:
    beside = f"{1000 * theirs:.4g} | {theirs / seconds:.3g}× {peer}" if peer else " |"
    print(f"| {work} | {1000 * seconds:.3g} | {beside} |", flush=True)


def main() -> None:
    suites = ["files", "queries", "reading", "million"]
    parser = make_parser(__doc__)
    parser.add_argument("--suites", nargs="+", choices=suites, default=suites)
    parser.add_argument("--analogies", type=os.path.abspath, help="a file of analogies")
    parser.add_argument(
        "--texts",
        nargs="*",
        type=lambda name: Path(name).resolve(),
        default=[],
        help="more texts to time reading",
    )
    bench = ServingBench(parser.parse_args())
    os.chdir(bench.folder)
    measure([bench.subvec, "skipgram", "-input", str(bench.settings.corpus), "-output", "m"])
    with Path("m.vec").open(encoding="utf-8") as vectors:
        bench.write_queries([line.split(" ", 1)[0] for line in vectors][1:])
    print("| work | ms | peer's ms | speed |\n| --- | --- | --- | --- |")
    for suite in bench.settings.suites:
        getattr(bench, suite)()


if __name__ == "__main__":
    main()
