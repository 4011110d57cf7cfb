"""Time gensim or our Python package for serving.py, as serving.c times the C calls."""

import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

Works = dict[str, Callable[[], object]]


def lines(name: str) -> list[str]:
    return Path(name).read_text(encoding="utf-8").splitlines()


def gensim_works(path: str) -> Works:
    from gensim.models import KeyedVectors, fasttext

    def load() -> Any:
        if path.endswith(".bin"):
            return fasttext.load_facebook_vectors(path)
        return KeyedVectors.load_word2vec_format(path, binary=path.endswith(".w2v"))

    model = load()
    model.fill_norms()
    known, unseen, sentences = map(lines, ("known.txt", "unseen.txt", "sentences.txt"))
    return {
        "open": load,
        "save": lambda: model.save_word2vec_format("written.vec"),
        "one": lambda: [model.most_similar(word) for word in known[:20]],
        "batch": lambda: [model.most_similar(word) for word in known],
        "unseen": lambda: [model[word] for word in unseen],
        "sentences": lambda: [model.get_mean_vector(line.split()) for line in sentences],
        "analogies": lambda: model.evaluate_word_analogies("analogies.txt", restrict_vocab=30000),
    }


def subvec_works(path: str, threads: int) -> Works:
    import numpy

    import subvec

    model = subvec.Model.open(path, map=True)
    known, unseen, sentences = map(lines, ("known.txt", "unseen.txt", "sentences.txt"))
    out = numpy.ones((len(sentences), len(model.word_vector("river"))), numpy.float32)
    return {
        "one": lambda: [model.neighbours(word, threads=threads) for word in known[:20]],
        "batch": lambda: model.search_words(known, threads=threads),
        "unseen": lambda: model.word_vectors(unseen, out=out[: len(unseen)]),
        "sentences": lambda: model.sentence_vectors(sentences, out=out),
    }


def main() -> None:
    library, path, threads, *names = sys.argv[1:]
    works = gensim_works(path) if library == "gensim" else subvec_works(path, int(threads))
    for name in names:
        repeats = 5 if library == "subvec" or name == "one" else 1
        seconds = min(timeit.repeat(works[name], number=1, repeat=repeats))
        print(name, seconds / (20 if name == "one" else 1))


if __name__ == "__main__":
    main()
