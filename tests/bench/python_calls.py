#!/usr/bin/env python3
"""Time single calls from Python, beside the same calls to gensim or to fastText's module.

Run it with a Python that has that peer, and with our package on its path. Each figure is the best
of five turns, which the two take alternately, over the same 5,000 different arguments.
"""

import argparse
import itertools
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import subvec
import subvec.fasttext

CALLS = 5000


def compare(name: str, functions: Sequence[Callable[[Any], object]], arguments: list[Any]) -> None:
    best = [float("inf")] * len(functions)
    for _, (place, function) in itertools.product(range(5), enumerate(functions)):
        start = time.perf_counter()
        for argument in arguments:
            function(argument)
        best[place] = min(best[place], 1e6 * (time.perf_counter() - start) / len(arguments))
    ours, theirs = best
    print(f"| `{name}` | {ours:.3g} | {theirs:.3g} | {theirs / ours:.2g}× |", flush=True)


def beside_gensim(path: str) -> None:
    from gensim.models.fasttext import load_facebook_vectors

    models = subvec.Model.open(path), load_facebook_vectors(path)
    known = random.Random(1).sample(models[0].words, CALLS)
    compare("m[word]", [model.__getitem__ for model in models], known)
    compare(
        "m[unseen]",
        [model.__getitem__ for model in models],
        [f"{w}ings" for w in known if len(w) > 5],
    )
    compare("m[words]", [model.__getitem__ for model in models], [known[:100]] * 100)
    compare("word in m", [model.__contains__ for model in models], known)
    compare("m.most_similar(word)", [model.most_similar for model in models], known[:100])


def beside_fasttext(path: str, classifier: str, lines: list[str]) -> None:
    import fasttext

    models = [module.load_model(path) for module in (subvec.fasttext, fasttext)]
    known = random.Random(1).sample(models[0].words, CALLS)
    compare("get_word_vector(word)", [model.get_word_vector for model in models], known)
    compare("get_sentence_vector(line)", [model.get_sentence_vector for model in models], lines)
    compare(
        "get_nearest_neighbors(word)", [model.get_nearest_neighbors for model in models], known[:50]
    )
    predictors = [module.load_model(classifier).predict for module in (subvec.fasttext, fasttext)]
    compare("predict(line)", predictors, lines)
    compare("predict(five_words)", predictors, [" ".join(line.split()[:5]) for line in lines])
    compare("predict(lines)", predictors, [lines])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["gensim", "fasttext"])
    parser.add_argument("model", help="a .bin of word vectors")
    parser.add_argument("--classifier")
    parser.add_argument("--text", type=Path)
    settings = parser.parse_args()
    print("| call | µs | peer's | speed |\n| --- | --- | --- | --- |")
    if settings.peer == "gensim":
        beside_gensim(settings.model)
    else:
        lines = settings.text.read_text("utf-8").split("\n")[:CALLS]
        beside_fasttext(settings.model, settings.classifier, lines)


if __name__ == "__main__":
    main()
