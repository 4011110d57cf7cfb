#!/usr/bin/env python3
"""Time subvec beside its peers, whole process, and print ratios, peak memory and scores."""

import functools
import random
from pathlib import Path

from harness import MODES, Bench, Result, make_parser, mean

MPIRUN = "mpirun --oversubscribe --mca pml ob1 --mca btl self,vader"


class TrainingBench(Bench):
    @functools.cache  # noqa: B019 (there is one bench, and it lasts as long as the process)
    def peer(self, program: str, flags: str, corpus: Path | None) -> Result:
        return self.train(program, flags, corpus)

    def take_turns(self, flags: str, corpus: Path | None) -> tuple[Result, Result]:
        """Ours and the baseline alternate, so that the machine's drift falls on both alike."""
        runs: dict[str, list[Result]] = {"subvec": [], "baseline": []}
        for seed in range(self.settings.seeds):
            for program in sorted(runs, reverse=seed % 2 == 1):
                runs[program].append(self.train(program, f"{flags} -seed {seed}", corpus))
        return mean(runs["subvec"]), mean(runs["baseline"])

    def compare(
        self, flags: str, ours: str = "", peer: str = "gensim", corpus: Path | None = None
    ) -> None:
        if self.settings.baseline and peer == "gensim":
            peer = "baseline"
            result, theirs = self.take_turns(f"{flags} {ours}", corpus)
        else:
            theirs = self.peer(peer, flags, corpus)
            result = self.train_seeds(f"{flags} {ours}", self.settings.seeds, corpus)
        work = f"`{f'{flags} {ours}'.strip()}`" + (f" on {corpus.name}" if corpus else "")
        ratio = theirs.seconds / result.seconds
        print(f"| {work} | {ratio:.3g}× {peer} | {result} | {theirs} |", flush=True)

    def alone(self, flags: str, corpus: Path | None = None, program: str = "subvec") -> None:
        work = f"`{program} {flags}`" + (f" on {corpus.name}" if corpus else "")
        print(f"| {work} | | {self.train(program, flags, corpus)} | | | |", flush=True)

    def modes(self) -> None:
        for flags in MODES.values():
            self.compare(flags)

    def plain(self) -> None:
        for flags in MODES.values():
            self.compare(flags, "-refine none")

    def kernels(self) -> None:
        for provider in ("avx2", "openblas"):
            for flags in MODES.values():
                self.compare(flags, f"-kernels {provider}")

    def shapes(self) -> None:
        for shape in ("-dim 50", "-dim 256", "-dim 300", "-ws 10 -neg 15"):
            for flags in self.settings.shaped:
                self.compare(f"{flags} {shape}")
        self.compare("cbow -dim 300 -minn 5 -maxn 5 -neg 10")

    def wide(self) -> None:
        for flags in MODES.values():
            self.compare(f"{flags} -dim 300")

    def short_lines(self) -> None:
        draw = random.Random(1)
        words = self.head(12_000_000).read_bytes().split()
        path = self.folder / "short-lines.txt"
        with path.open("wb") as lines:
            while words:
                length = min(draw.randint(2, 12), len(words))
                lines.write(b" ".join(reversed([words.pop() for _ in range(length)])) + b"\n")
        for flags in MODES.values():
            self.compare(f"{flags} -ws 80 -epoch 2", corpus=path)

    def hierarchical(self) -> None:
        for flags in self.settings.shaped:
            self.compare(f"{flags} -loss hs")

    def softmax(self) -> None:
        self.compare("cbow -maxn 0 -loss softmax -epoch 1", "", "fasttext", self.head(1_000_000))

    def exact(self) -> None:
        for flags in MODES.values():
            self.alone(f"{flags} -exact")

    def sizes(self) -> None:
        self.alone("skipgram", self.head(100_000))
        tenfold = self.folder / "tenfold.txt"
        tenfold.write_bytes(self.settings.corpus.read_bytes() * 10)
        self.alone("cbow -maxn 0")
        self.alone("cbow -maxn 0 -minCount 50", tenfold)

    def million(self) -> None:
        """Five uses each of a million words, among as many again that follow Zipf's law."""
        draw = random.Random(1)
        ranks = [*range(1_000_000)] * 5 + [int(1e6 ** draw.random()) - 1 for _ in range(5_000_000)]
        draw.shuffle(ranks)
        path = self.folder / "million-words.txt"
        lines = (ranks[at : at + 20] for at in range(0, len(ranks), 20))
        path.write_text("".join(" ".join(f"w{rank:x}" for rank in line) + "\n" for line in lines))
        self.compare("cbow -maxn 0", corpus=path)

    def threads(self) -> None:
        for flags in MODES.values():
            for count in (2**power for power in range(self.settings.threads.bit_length())):
                self.alone(f"{flags} -thread {count}")

    def deterministic(self) -> None:
        for flags in MODES.values():
            self.compare(flags, "-deterministic")

    def ranks(self) -> None:
        for count in (1, 2, 4, 8):
            self.alone("skipgram -thread 1", program=f"{MPIRUN} -n {count} subvec-mpi")

    def workers(self) -> None:
        """Quality with many workers, which needs no more cores than there are."""
        for flags in MODES.values():
            for count in (1, 8, 24, 48, 128):
                self.alone(f"{flags} -deterministic -thread {count}")
            for count in (8, 32):
                self.alone(f"{flags} -thread 1", program=f"{MPIRUN} -n {count} subvec-mpi")


def main() -> None:
    suites = "modes plain kernels shapes hierarchical softmax exact sizes million threads"
    suites += " deterministic ranks workers wide short_lines"
    parser = make_parser(__doc__)
    parser.add_argument("--suites", nargs="+", choices=suites.split(), default=["modes"])
    parser.add_argument("--seeds", type=int, default=3, help="runs of subvec to average")
    parser.add_argument(
        "--shaped", nargs="+", default=[*MODES.values()], help="modes for shapes and hierarchical"
    )
    settings = parser.parse_args()
    bench = TrainingBench(settings)
    print("| work | speed | seconds | MB | scores | peer's seconds | MB | scores |")
    print("| --- " * 8 + "|")
    for suite in settings.suites:
        getattr(bench, suite)()


if __name__ == "__main__":
    main()
