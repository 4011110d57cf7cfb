"""Classifiers, beside fastText's program: training on CORPUS, predicting, and autotuning.

CORPUS and VALIDATION have fastText's labelled lines. Times are of the whole process, except for
those of Python's calls.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

from harness import HERE, Bench, make_parser, measure

RUNS = 3  # of ours, which are short enough for other guests to disturb
TURNS = 5  # at predicting, which the programs take so that they meet the same disturbance


def precision(model: Path, validation: Path, program: str) -> str:
    printed = subprocess.check_output([program, "test", model, validation], text=True)
    return printed.partition("P@1")[2].split()[0]


def train(bench: Bench, program: str, flags: str) -> tuple[float, str]:
    settings = bench.settings
    model = bench.folder / ("peer.bin" if program == "fasttext" else "ours.sv")
    output = model.with_suffix("") if program == "fasttext" else model
    command = [program, "supervised", "-input", str(settings.corpus), "-output", str(output)]
    command += ["-thread", str(settings.threads), "-verbose", "0", *flags.split()]
    return measure(command).seconds, precision(model, settings.validation, program)


def compare_training(bench: Bench, flags: str) -> None:
    peer_seconds, peer_precision = train(bench, "fasttext", flags)
    runs = sorted(train(bench, bench.subvec, flags) for _ in range(RUNS))
    seconds, precisions = runs[RUNS // 2][0], ", ".join(score for _, score in runs)
    print(f"{flags}: {seconds:.3g} s, P@1 {precisions}; fastText {peer_seconds:.3g} s,", end=" ")
    print(f"P@1 {peer_precision}; {peer_seconds / seconds:.1f}x", flush=True)


def compare_autotuning(bench: Bench) -> None:
    for program, seconds in (bench.subvec, 30), ("fasttext", 300):
        flags = f"-autotune-validation {bench.settings.validation} -autotune-duration {seconds}"
        taken, score = train(bench, program, flags)
        print(f"autotuning by {Path(program).name}: {taken:.3g} s, P@1 {score}", flush=True)


def time_python(model: Path, text: Path) -> None:
    sys.path.append(str(HERE.parent.parent / "examples/python"))
    import subvec

    classifier, lines = subvec.Model.open(model), text.read_text("utf-8").splitlines()
    packed, few = subvec.Strings(lines), lines[:10_000]
    start = time.perf_counter()
    classifier.classify_texts(packed)
    middle = time.perf_counter()
    for line in few:
        classifier.classify(line)
    each = (time.perf_counter() - middle) / len(few)
    print(f"  one call to the library: {middle - start:.3g} s; Python, {each * 1e6:.0f} us a line")


def compare_predicting(bench: Bench, model: Path, text: Path) -> None:
    arguments = ["predict-prob", str(model), str(text)]
    threads = 1, bench.settings.threads
    commands = [["fasttext", *arguments]]
    commands += [[bench.subvec, *arguments, "-thread", str(count)] for count in threads]
    turns = [[measure(command).seconds for command in commands] for _ in range(TURNS)]
    peer, *ours = map(statistics.median, zip(*turns, strict=True))
    print(f"{model.name} on {text.stat().st_size / 1e6:.0f} MB: fastText {peer:.3g} s")
    for count, seconds in zip(threads, ours, strict=True):
        print(f"  -thread {count}: {seconds:.3g} s; {peer / seconds:.1f}x", flush=True)
    time_python(model, text)


def read_settings() -> argparse.Namespace:
    parser = make_parser(__doc__)
    parser.add_argument("validation", type=Path)
    parser.add_argument("--train", action="append", default=[], help="flags for both programs")
    parser.add_argument("--predict", action="append", default=[], nargs=2, type=Path)
    parser.add_argument("--autotune", action="store_true")
    return parser.parse_args()


def main() -> None:
    settings = read_settings()
    bench = Bench(settings)
    for flags in settings.train:
        compare_training(bench, flags)
    for model, text in settings.predict:
        compare_predicting(bench, model, text)
    if settings.autotune:
        compare_autotuning(bench)


if __name__ == "__main__":
    main()
