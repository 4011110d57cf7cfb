#!/usr/bin/env python3
"""Score subvec beside gensim, which trains a pair at a time, at the edges of the options."""

import subprocess
from pathlib import Path

from harness import MODES, Bench, make_parser

EDGES = ["-lr 0.01", "-lr 0.25", "-neg 1", "-neg 25", "-t 0 -epoch 2", "-thread 32"]


def outcome(bench: Bench, program: str, flags: str) -> str:
    try:
        return " / ".join(f"{score:.1f}" for score in bench.train(program, flags).scores)
    except subprocess.CalledProcessError:
        return "refused"


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--modes", nargs="+", default=[*MODES.values()])
    bench = Bench(parser.parse_args())
    print("| work | subvec | gensim |\n| --- | --- | --- |")

    def compare(flags: str, text: str = "") -> None:
        scores = (outcome(bench, program, flags) for program in ("subvec", "gensim"))
        print(f"| `{flags}`{text} | {' | '.join(scores)} |", flush=True)

    for mode in bench.settings.modes:
        for edge in EDGES:
            compare(f"{mode} {edge}")
    lines = bench.settings.corpus.read_bytes().splitlines(keepends=True)
    arrangements = {
        "sorted": sorted(lines),
        "repetitive": [line * 4 for line in lines[::4]],
        "one line": [line.replace(b"\n", b" ") for line in lines],
    }
    bench.settings.corpus = Path(bench.folder, "arranged.txt")
    for name, arranged in arrangements.items():
        bench.settings.corpus.write_bytes(b"".join(arranged))
        for mode in bench.settings.modes:
            compare(mode, f", {name}")


if __name__ == "__main__":
    main()
