"""How fast each format of records is read, counted and encoded, and in how much memory.

CORPUS is JSON Lines with a field called text. It is written again in each of the other forms.
Every form must give the same model as the plain text.
"""

import csv
import io
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Result, make_parser, measure


def as_table(texts: list[str], delimiter: str) -> str:
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    return table.getvalue()


def as_lines(records: list[object], escaped: bool = False) -> str:
    return "".join(json.dumps(record, ensure_ascii=escaped) + "\n" for record in records)


def forms(texts: list[str]) -> Iterator[tuple[str, str]]:
    records: list[object] = [{"id": i, "text": text} for i, text in enumerate(texts)]
    lines = [line for text in texts for line in text.splitlines() if line.strip()]
    yield "plain text", "\n".join(texts)
    yield "JSON Lines", as_lines(records)
    yield "the same, escaped", as_lines(records, escaped=True)
    user = {"name": "someone", "followers": 12, "verified": False}
    short = ({"id": i, "user": user, "score": i / 7, "text": line} for i, line in enumerate(lines))
    yield "a record for each line, with six more fields", as_lines(list(short))
    yield "lists of tokens", as_lines([{"text": line.split()} for line in lines])
    yield "a JSON array", json.dumps(records, ensure_ascii=False)
    yield "CSV", as_table(texts, ",")
    yield "TSV", as_table(texts, "\t")
    escaped = (text.replace("&", "&amp;") for text in texts)
    yield "WikiExtractor", "".join(f'<doc id="1" title="t">\n{text}\n</doc>\n' for text in escaped)


def read(subvec: str, path: Path, threads: int) -> Result:
    """No word reaches this count, so the program stops once it has read them all."""
    command = f"{subvec} cbow -input {path} -output {path}.sv -thread {threads} -corpusMemory 0"
    stops = f"{command} -minCount 2000000000 2>&1 | grep -q 'no word reaches'"
    return min((measure(["sh", "-c", stops]) for _ in range(5)), key=lambda run: run.seconds)


def main() -> None:
    settings = make_parser(__doc__).parse_args()
    bench = Bench(settings)
    with settings.corpus.open(encoding="utf-8") as source:
        # The library takes a stray byte-order mark for a space, and str.split does not.
        texts = [json.loads(line)["text"].replace("\ufeff", " ") for line in source]
    path = bench.folder / "records"
    train = f"{bench.subvec} cbow -input {path} -output - -format vec -verbose 0"
    small = "-thread 1 -epoch 1 -dim 8 -maxn 0"
    models = []
    print("| form | MB/s on one thread | on two | MB | for 8 times the text | the same model |")
    for name, text in forms(texts):
        megabytes = path.write_bytes(text.encode()) / 1e6
        one, two = read(bench.subvec, path, 1), read(bench.subvec, path, 2)
        models.append(subprocess.check_output(f"{train} {small}".split()))
        path.write_bytes(8 * text.encode())
        longer = read(bench.subvec, path, 1)
        speeds = f"{megabytes / one.seconds:.0f} | {megabytes / two.seconds:.0f}"
        memory = f"{one.megabytes:.0f} | {longer.megabytes:.0f}"
        print(f"| {name} | {speeds} | {memory} | {models[-1] == models[0]} |", flush=True)


if __name__ == "__main__":
    main()
