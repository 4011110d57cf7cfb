"""Train with gensim from a corpus file to a written .vec, under subvec's flags."""

import argparse

from gensim.models import FastText, Word2Vec

LONGEST_LINE = 10_000  # gensim takes no more words at once.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=("skipgram", "cbow"))
    parser.add_argument("-input", required=True)
    parser.add_argument("-output", required=True)
    parser.add_argument("-loss", choices=("ns", "hs"), default="ns")
    parser.add_argument("-lr", type=float)
    parser.add_argument("-t", type=float, default=1e-4)
    parser.add_argument("-negPower", type=float, default=0.75)
    parser.add_argument("-reach", choices=("drawn", "fixed", "line"), default="drawn")
    integers = {"dim": 100, "ws": 5, "neg": 5, "epoch": 5, "minCount": 5, "minn": 3, "maxn": 6}
    integers |= {"thread": 2, "seed": 1}
    for name, default in integers.items():
        parser.add_argument(f"-{name}", type=int, default=default)
    flags = parser.parse_args()

    skipgram = flags.model == "skipgram"
    best_rate = 0.025 if skipgram and flags.maxn == 0 else 0.05
    settings = {
        "corpus_file": flags.input,
        "sg": int(skipgram),
        "hs": int(flags.loss == "hs"),
        "negative": flags.neg if flags.loss == "ns" else 0,
        "alpha": flags.lr or best_rate,
        "sample": flags.t,
        "vector_size": flags.dim,
        "window": LONGEST_LINE if flags.reach == "line" else flags.ws,
        "shrink_windows": flags.reach == "drawn",
        "ns_exponent": flags.negPower,
        "epochs": flags.epoch,
        "min_count": flags.minCount,
        "workers": flags.thread,
        "seed": flags.seed,
    }
    if flags.maxn == 0:
        model = Word2Vec(**settings)
    else:
        model = FastText(min_n=flags.minn, max_n=flags.maxn, **settings)
    model.wv.save_word2vec_format(flags.output)


if __name__ == "__main__":
    main()
