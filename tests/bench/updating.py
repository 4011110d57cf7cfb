#!/usr/bin/env python3
"""Measure what training on does to a model: what it forgets, and how well it learns new words.

Some words of the scored pairs are cut out of the old text, so that they are new in the new text.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import subvec

MODES: dict[str, dict[str, int | str]] = {
    "skip-gram, subwords": {},
    "skip-gram, words": {"maxn": 0},
    "CBOW, subwords": {"model": "cbow"},
    "CBOW, words": {"model": "cbow", "maxn": 0},
}


def neighbours(model: subvec.Model, words: tuple[str, ...]) -> list[set[int]]:
    """Of 1,000 words from all over `words`, and among those alone."""
    rows = model.word_vectors(list(words))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    cosines = rows[:: len(words) // 1000] @ rows.T
    return [set(best[1:]) for best in np.argsort(-cosines, axis=1)[:, :11].tolist()]


class Experiment:
    def __init__(self, settings: argparse.Namespace, folder: Path) -> None:
        self.folder = folder
        self.new = settings.new
        new_text = self.new.read_text(encoding="utf-8")
        counts = Counter(new_text.split())
        lines = settings.pairs.read_text(encoding="utf-8").lower().splitlines()
        scored = {word for line in lines for word in line.split()[:2]}
        held_out = set(sorted(word for word in scored if counts[word] >= 20)[::4])
        self.old_lines = [
            " ".join(word for word in line.split() if word not in held_out)
            for line in settings.old.read_text(encoding="utf-8").splitlines()
        ]
        self.all_lines = self.old_lines + new_text.splitlines()
        self.old_pairs = [line for line in lines if held_out.isdisjoint(line.split())]
        self.new_pairs = [line for line in lines if not held_out.isdisjoint(line.split())]

    def score(self, model: subvec.Model, pairs: list[str], known: subvec.Model) -> float:
        path = self.folder / "pairs.txt"
        kept = (line for line in pairs if all(word in known for word in line.split()[:2]))
        path.write_text("\n".join(kept), encoding="utf-8")
        return 100 * model.evaluate(path)[-1].spearman

    def parents(self, old: subvec.Model) -> Iterator[tuple[str, subvec.Model]]:
        yield ".sv", old
        for extension in ".bin", ".vec":
            old.save(self.folder / f"old{extension}")
            yield extension, subvec.Model.open(self.folder / f"old{extension}")
        short = self.folder / "short.vec"
        rows = zip(old.words, old.matrix() / 100, strict=True)
        text = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in rows)
        short.write_text(text, encoding="utf-8")
        yield ".vec / 100", subvec.Model.open(short)

    def run(self, name: str) -> None:
        options = MODES[name]
        old = subvec.train(self.old_lines, parent=None, phrase_list=None, progress=None, **options)
        whole = subvec.train(
            self.all_lines, parent=None, phrase_list=None, progress=None, **options
        )
        old_score, near = self.score(old, self.old_pairs, old), neighbours(old, old.words)
        whole_score = self.score(whole, self.new_pairs, whole)
        for kind, parent in self.parents(old):
            child = subvec.train(
                self.new, parent=parent, phrase_list=None, progress=None, **options
            )
            both = zip(near, neighbours(child, old.words), strict=True)
            kept = np.mean([len(before & after) / 10 for before, after in both])
            old_words = self.score(child, self.old_pairs, old) - old_score
            new_words = self.score(child, self.new_pairs, whole) - whole_score
            print(f"| {name} | {kind} | {old_words:+.1f} | {kept:.0%} | {new_words:+.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "old", "new", "pairs":
        parser.add_argument(name, type=Path)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=[*MODES])
    settings = parser.parse_args()
    print("| mode | from | old words' score | neighbours kept | new words' against a full run |")
    print("| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        experiment = Experiment(settings, Path(folder))
        for name in settings.modes:
            experiment.run(name)


if __name__ == "__main__":
    main()
