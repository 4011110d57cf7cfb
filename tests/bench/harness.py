"""What the benchmarks share: their flags, timing a whole process, and scoring its vectors."""

import argparse
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
MODES = {
    "skip-gram, subwords": "skipgram",
    "skip-gram, words": "skipgram -maxn 0",
    "CBOW, subwords": "cbow",
    "CBOW, words": "cbow -maxn 0",
}
SCORES = ("sim", "semantic", "syntactic")


@dataclass
class Result:
    seconds: float
    megabytes: float
    scores: tuple[float, ...] = ()

    def __str__(self) -> str:
        scores = " / ".join(f"{score:.1f}" for score in self.scores) or "-"
        return f"{self.seconds:.3g} | {self.megabytes:.0f} | {scores}"


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=lambda name: Path(name).resolve())
    parser.add_argument(
        "--build", type=lambda name: Path(name).resolve(), default=HERE.parent.parent / "build"
    )
    parser.add_argument("--baseline", help="another build's subvec, such as the last release's")
    parser.add_argument("--gensim", default=sys.executable, help="a Python that has gensim")
    parser.add_argument("--score", help="a command that prints sim=, semantic= and syntactic=")
    parser.add_argument("--flags", default="", help="more flags for subvec and the baseline")
    parser.add_argument("--threads", type=int, default=2)
    return parser


def clean_environment() -> dict[str, str]:
    """Leave OpenBLAS to find the processor for itself."""
    return {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}


def measure(command: list[str], stdin: Path = Path(os.devnull)) -> Result:
    """GNU time gives the peak memory, because a child of ours would inherit our own peak."""
    with stdin.open("rb") as source, tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        timed = ["time", "--format=%M", f"--output={peak.name}", *command]
        subprocess.run(
            timed, env=clean_environment(), stdin=source, stdout=subprocess.DEVNULL, check=True
        )
        return Result(time.perf_counter() - start, int(peak.read()) * 1024 / 1e6)


def mean(results: list[Result]) -> Result:
    return Result(
        statistics.mean(result.seconds for result in results),
        max(result.megabytes for result in results),
        tuple(map(statistics.mean, zip(*(result.scores for result in results), strict=True))),
    )


class Bench:
    def __init__(self, settings: argparse.Namespace) -> None:
        self.settings = settings
        self.scratch = tempfile.TemporaryDirectory(prefix="subvec-bench-")
        self.folder = Path(self.scratch.name)
        self.vectors = self.folder / "vectors.vec"
        self.subvec = str(settings.build / "subvec")

    def score(self) -> tuple[float, ...]:
        if not self.settings.score:
            return ()
        command = [*shlex.split(self.settings.score), str(self.vectors)]
        found = dict(re.findall(r"(\w+)=(\S+)", subprocess.check_output(command, text=True)))
        return tuple(float(found[name]) for name in SCORES)

    def train(self, program: str, flags: str, corpus: Path | None = None) -> Result:
        """Time from the text to a written .vec. Only the main corpus is scored."""
        launcher, _, name = program.rpartition(" ")
        start = {
            "subvec": [self.subvec],
            "baseline": [self.settings.baseline],
            "subvec-mpi": [f"{self.subvec}-mpi"],
            "gensim": [self.settings.gensim, str(HERE / "gensim_train.py")],
            "fasttext": ["fasttext"],
        }[name]
        mode, *rest = flags.split()
        output = self.vectors.with_suffix("") if name == "fasttext" else self.vectors
        command = [*launcher.split(), *start, mode, "-input", str(corpus or self.settings.corpus)]
        command += ["-output", str(output), "-thread", str(self.settings.threads), *rest]
        if name not in ("gensim", "fasttext"):
            command += self.settings.flags.split()
        result = measure(command + ([] if name == "gensim" else ["-verbose", "0"]))
        result.scores = () if corpus else self.score()
        return result

    def train_seeds(self, flags: str, seeds: int, corpus: Path | None = None) -> Result:
        return mean([self.train("subvec", f"{flags} -seed {n}", corpus) for n in range(seeds)])

    def head(self, size: int) -> Path:
        path = self.folder / f"first-{size}.txt"
        with self.settings.corpus.open("rb") as source:
            path.write_bytes(source.read(size))
        return path
