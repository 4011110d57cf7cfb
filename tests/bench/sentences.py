#!/usr/bin/env python3
"""Measure each formula for sentence vectors: how often a title finds its article's first paragraph.

The articles are JSON Lines with a title and a text, as WikiExtractor writes them. A model learns
their texts alone. Each title is cut out of its paragraph, since it would be trivial to match.
"""

import argparse
import json
import lzma
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import subvec


def unit_vectors(model: subvec.Model, sentences: list[str]) -> NDArray[np.float32]:
    rows = model.sentence_vectors(sentences)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", help="compressed with xz")
    settings = parser.parse_args()
    with lzma.open(settings.articles, "rt", encoding="utf-8") as file:
        articles = [article for article in map(json.loads, file) if len(article["text"]) > 1000]
    lines = [line for article in articles for line in article["text"].splitlines()]
    titles = [article["title"] for article in articles]
    firsts = [
        max(article["text"].splitlines()[:3], key=len).replace(article["title"], "")
        for article in articles
    ]
    print("| refine | sentence | title finds its paragraph | cosine of two paragraphs |")
    print("| --- " * 4 + "|")
    trained = subvec.train(lines, lowercase=True, splitPunctuation=True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.sv")
        for refine in "none", "full":
            trained.refine(refine=refine).save(path)
            for formula in "mean", "sif":
                model = subvec.Model.open(path, sentence=formula)
                paragraphs = unit_vectors(model, firsts)
                best = (unit_vectors(model, titles) @ paragraphs.T).argmax(axis=1)
                found = np.mean(best == np.arange(len(best)))
                alike = np.mean(paragraphs @ paragraphs.T)
                print(f"| {refine} | {formula} | {found:.2f} of {len(best)} | {alike:.2f} |")


if __name__ == "__main__":
    main()
