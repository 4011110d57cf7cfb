"""Recall against time as SVG, with a panel for each set of vectors."""

import math
from collections.abc import Iterator
from typing import NamedTuple

WIDTH, HEIGHT, LEFT, TOP = 250, 200, 50, 50
LOWEST_RECALL, MICROSECONDS = 0.8, (10, 100, 1000, 10000)
COLOURS = ("#1f6feb", "#d1242f", "#777777")


class Point(NamedTuple):
    recall: float
    seconds: float


def place(recall: float, microseconds: float) -> tuple[float, float]:
    share = math.log(microseconds / MICROSECONDS[0], MICROSECONDS[-1] / MICROSECONDS[0])
    return round(WIDTH * share, 1), round(HEIGHT * (1 - recall) / (1 - LOWEST_RECALL), 1)


def frontier(curve: list[Point]) -> Iterator[Point]:
    """The settings that no quicker one beats."""
    best = LOWEST_RECALL
    for point in sorted(curve, key=lambda point: point.seconds):
        if point.recall > best:
            best = point.recall
            yield point


def panel(title: str, curves: dict[str, list[Point]]) -> Iterator[str]:
    yield f'<text x="{WIDTH / 2}" y="-10" text-anchor="middle">{title}</text>'
    for recall in (0.8, 0.85, 0.9, 0.95, 1):
        _, y = place(recall, 1)
        yield f'<path d="M0 {y}h{WIDTH}" stroke="#ddd"/>'
        yield f'<text x="-6" y="{y + 4}" text-anchor="end">{recall}</text>'
    for microseconds in MICROSECONDS:
        x, _ = place(1, microseconds)
        yield f'<path d="M{x} 0v{HEIGHT}" stroke="#ddd"/>'
        yield f'<text x="{x}" y="{HEIGHT + 16}" text-anchor="middle">{microseconds:,}</text>'
    for row, (colour, (name, curve)) in enumerate(zip(COLOURS, curves.items(), strict=False)):
        places = [place(point.recall, 1e6 * point.seconds) for point in frontier(curve)]
        line = " ".join(f"{x},{y}" for x, y in places)
        yield f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>'
        yield from (f'<circle cx="{x}" cy="{y}" r="2.5" fill="{colour}"/>' for x, y in places)
        y = HEIGHT - 40 + 16 * row
        yield f'<text x="{WIDTH - 4}" y="{y}" text-anchor="end" fill="{colour}">{name}</text>'


def draw(panels: dict[str, dict[str, list[Point]]]) -> str:
    width, height = len(panels) * (LEFT + WIDTH) + 30, TOP + HEIGHT + 30
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        f'<text x="{LEFT}" y="18" font-weight="bold">'
        "Recall at ten, against microseconds for one query on one thread</text>",
    ]
    for column, (title, curves) in enumerate(panels.items()):
        start = f'<g transform="translate({LEFT + column * (LEFT + WIDTH)} {TOP})">'
        parts += [start, *panel(title, curves), "</g>"]
    return "\n".join([*parts, "</svg>\n"])
