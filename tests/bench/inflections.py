#!/usr/bin/env python3
"""How well inflected forms find their base word: the mean reciprocal rank among all words."""

import argparse
from pathlib import Path

import numpy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", nargs="+", type=Path, help=".vec files of the same words")
    parser.add_argument("--endings", nargs="+", default=["e", "en", "er", "es", "em", "s", "n"])
    settings = parser.parse_args()
    for path in settings.vectors:
        rows = [line.rstrip(" ").split(" ") for line in path.read_text("utf-8").split("\n")[1:-1]]
        ids = {row[0]: number for number, row in enumerate(rows)}
        units = numpy.array([row[1:] for row in rows], numpy.float32)
        units /= numpy.linalg.norm(units, axis=1, keepdims=True)
        pairs = [
            (ids[base + ending], ids[base])
            for base in ids
            for ending in settings.endings
            if len(base) >= 5 and base + ending in ids
        ]
        cosines = (units @ units[form] for form, _ in pairs)
        ranks = numpy.array(
            [(row > row[base]).sum() for row, (_, base) in zip(cosines, pairs, strict=True)]
        )
        print(f"{path.name}: {len(pairs)} pairs, {(1 / ranks.clip(1)).mean():.3f}")


if __name__ == "__main__":
    main()
