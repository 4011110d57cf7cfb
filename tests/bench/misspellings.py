#!/usr/bin/env python3
"""Measure how often a real misspelling finds its word, and what that costs unseen rare words."""

import argparse
import time
from pathlib import Path

import numpy as np

import subvec

CODESPELL = "/usr/lib/python3/dist-packages/codespell_lib/data/dictionary.txt"


def read_misspellings(path: Path, model: subvec.Model) -> dict[str, str]:
    """Those with one correction, which the model knows, and which it does not know themselves."""
    pairs = (line.split("->") for line in path.read_text(encoding="utf-8").splitlines())
    return {typed: meant for typed, meant in pairs if meant in model and typed not in model}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("pairs", help="scored pairs with unseen words, such as Rare Words")
    parser.add_argument("--misspellings", type=Path, default=CODESPELL)
    settings = parser.parse_args()
    print("| spelling | first | in the first ten | µs a word | first use, ms | pairs' score |")
    print("| --- " * 6 + "|")
    for spelling in "strict", "tolerant":
        model = subvec.Model.open(settings.model, spelling=spelling)
        corrections = read_misspellings(settings.misspellings, model)
        typed = subvec.Strings(list(corrections))
        start = time.perf_counter()
        model.word_vector(next(iter(corrections)) + "x")
        ready = time.perf_counter()
        model.word_vectors(typed)
        microseconds = 1e6 * (time.perf_counter() - ready) / len(typed)

        ids = {word: index for index, word in enumerate(model.words)}
        meant = np.array([[ids[word]] for word in corrections.values()])
        hits = model.search_words(typed, 10, threads=2).ids == meant
        score = model.evaluate(settings.pairs)[-1]
        print(
            f"| {spelling} | {hits[:, 0].mean():.1%} | {hits.any(axis=1).mean():.1%} "
            f"| {microseconds:.1f} | {1e3 * (ready - start):.0f} "
            f"| {100 * score.spearman:.1f} on {score.answered} |"
        )


if __name__ == "__main__":
    main()
