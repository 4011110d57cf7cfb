"""Hit rate and speed on planted baskets, beside gensim with the whole line for its window.

The baskets are written to CORPUS. Items belong to groups, and groups to departments. A basket
takes a few groups of one department, and some items that are merely popular, and is sorted by id.
A hit is when one item of a held-out basket has another, chosen at random, among its ten nearest.
"""

from pathlib import Path

import numpy as np
from harness import Bench, make_parser
from numpy.typing import NDArray

DEPARTMENTS, GROUPS_EACH, ITEMS_EACH = 50, 30, 20
ITEMS = DEPARTMENTS * GROUPS_EACH * ITEMS_EACH
POPULAR_SHARE = 0.15
NEAREST = 10

Basket = NDArray[np.int64]


def zipf(count: int, power: float) -> NDArray[np.float64]:
    weights = np.arange(1.0, count + 1) ** -power
    return np.asarray(weights / weights.sum())


def plant(count: int, mean_size: float) -> list[Basket]:
    draw = np.random.default_rng(1)
    sizes = np.clip(draw.lognormal(np.log(mean_size), 0.7, count).astype(int), 2, 300)
    owner = np.repeat(np.arange(count), sizes)
    total = len(owner)
    departments = draw.choice(DEPARTMENTS, count, p=zipf(DEPARTMENTS, 0.7))
    chosen = draw.choice(GROUPS_EACH, (count, 64), p=zipf(GROUPS_EACH, 0.7))
    groups = chosen[owner, draw.integers(0, 1 + sizes[owner] // 6)]
    groups += departments[owner] * GROUPS_EACH
    items = groups * ITEMS_EACH + draw.choice(ITEMS_EACH, total, p=zipf(ITEMS_EACH, 1))
    popular = draw.permutation(ITEMS)[draw.choice(ITEMS, total, p=zipf(ITEMS, 1.1))]
    items = draw.permutation(ITEMS)[np.where(draw.random(total) < POPULAR_SHARE, popular, items)]
    baskets = map(np.unique, np.split(items, np.cumsum(sizes)[:-1]))
    return [basket for basket in baskets if len(basket) > 1]


def hit_rate(vectors: Path, held_out: list[Basket]) -> float:
    table = np.loadtxt(vectors, np.float32, skiprows=1)
    ids, rows = table[:, 0].astype(int), table[:, 1:]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    nearest = np.full((ITEMS, NEAREST), -1)
    for first in range(0, len(rows), 1000):
        scores = rows[first : first + 1000] @ rows.T
        np.fill_diagonal(scores[:, first:], -1)
        nearest[ids[first : first + 1000]] = ids[np.argpartition(scores, -NEAREST)[:, -NEAREST:]]
    draw = np.random.default_rng(2)
    pairs = np.array([draw.choice(basket, 2, replace=False) for basket in held_out])
    return float(100 * (nearest[pairs[:, 0]] == pairs[:, 1:]).any(axis=1).mean())


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--baskets", type=int, default=400_000)
    parser.add_argument("--size", type=float, default=12, help="the median draws for a basket")
    parser.add_argument("runs", nargs="+", help="such as 'gensim skipgram -reach line -t 0'")
    settings = parser.parse_args()
    held_out = 100_000
    baskets = plant(settings.baskets + held_out, settings.size)
    lines = (" ".join(map(str, basket)) + "\n" for basket in baskets[held_out:])
    settings.corpus.write_text("".join(lines))
    bench = Bench(settings)
    print("| run | seconds | hit rate |\n| --- | --- | --- |")
    for run in settings.runs:
        program, flags = run.split(maxsplit=1)
        seconds = bench.train(program, f"{flags} -maxn 0").seconds
        rate = hit_rate(bench.vectors, baskets[:held_out])
        print(f"| {run} | {seconds:.3g} | {rate:.2f} |", flush=True)


if __name__ == "__main__":
    main()
