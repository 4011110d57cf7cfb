#!/usr/bin/env python3
"""Redraw docs/speed.svg from the first table of docs/performance.md."""

import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
ROW = re.compile(r"^\| ([^|]+) \| \*\*([\d.]+)×\*\* \| ([\d.]+) \| ([\d.]+) \|", re.MULTILINE)
LEFT, WIDTH, STEP = 160, 420, 52


def bar(y: int, seconds: float, longest: float, colour: str, label: str) -> str:
    length = WIDTH * seconds / longest
    box = f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="18" fill="{colour}"/>'
    return f'{box}<text x="{LEFT + length + 6:.1f}" y="{y + 14}">{label}</text>'


def main() -> None:
    rows = ROW.findall((DOCS / "performance.md").read_text(encoding="utf-8"))
    longest = max(float(theirs) for *_, theirs in rows)
    size = f'viewBox="0 0 700 {STEP * len(rows) + 10}"'
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">']
    parts.append('<rect width="100%" height="100%" fill="white"/><g font-size="13">')
    for number, (mode, ratio, ours, theirs) in enumerate(rows):
        y = 10 + STEP * number
        parts.append(f'<text x="{LEFT - 8}" y="{y + 24}" text-anchor="end">{mode}</text>')
        parts.append(bar(y, float(theirs), longest, "#b8b8b8", f"gensim, {theirs} s"))
        parts.append(bar(y + 20, float(ours), longest, "#2a6fbb", f"subvec, {ours} s: {ratio}×"))
    (DOCS / "speed.svg").write_text("\n".join([*parts, "</g></svg>\n"]), encoding="utf-8")


if __name__ == "__main__":
    main()
