"""Exports, as Python's own writers make them, train the same model as their plain text."""

import csv
import gzip
import io
import json
import random
import unittest
import zipfile
from pathlib import Path

from program import ProgramTest, topical_text

TRAIN = "subvec cbow -dim 4 -maxn 0 -minCount 1 -epoch 1 -verbose 0 -output - -format vec"


def make_documents(count):
    draw = random.Random(2)
    lines = topical_text(3 * count).splitlines()
    marks = ['"', ",", ";", "\\n", "\\", "😀", "<b>", "&", "{", "]", "#"]
    lines = [f"{draw.choice(marks)} {line} {draw.choice(marks)}" for line in lines]
    return ["\n".join(lines[i : i + 3]) for i in range(0, len(lines), 3)]


def as_table(documents, **dialect):
    table = io.StringIO()
    csv.writer(table, **dialect).writerows([("id", "text"), *enumerate(documents)])
    return table.getvalue()


def exports_of(documents):
    records = [{"id": i, "text": text, "meta": {"n": 1.5}} for i, text in enumerate(documents)]
    sentences = [line.split() for text in documents for line in text.split("\n")]
    return {
        "escaped": "".join(json.dumps(record) + "\n" for record in records),
        "indented": json.dumps(records, indent=2, ensure_ascii=False),
        "tokens": "".join(json.dumps({"text": tokens}) + "\n" for tokens in sentences),
        "commas": as_table(documents),
        "semicolons": "\ufeff" + as_table(documents, delimiter=";", quoting=csv.QUOTE_ALL),
        "tabs": as_table(documents, delimiter="\t"),
        "documents": "".join(
            f'<doc id="{i}" url="u" title="t">\n{text.replace("&", "&amp;")}\n</doc>\n'
            for i, text in enumerate(documents)
        ),
        "treebank": "".join(
            "".join(f"{i + 1}\t{word}" + 8 * "\t_" + "\n" for i, word in enumerate(tokens)) + "\n"
            for tokens in sentences
        ),
    }


class Exports(ProgramTest):
    def model_of(self, source, flags="", stdin=b""):
        return self.ok(f"{TRAIN} -deterministic -thread 2 -input {source} {flags}", stdin)

    def test_each_format_over_several_blocks(self):
        documents = make_documents(7000)
        expected = self.model_of("-", stdin="\n".join(documents))
        for name, text in exports_of(documents).items():
            with self.subTest(name):
                self.assertGreater(len(text.encode()), 1 << 20)
                self.assertEqual(self.model_of("-", stdin=text), expected)

    def test_formats_mix_in_a_folder_and_in_an_archive(self):
        documents = make_documents(40)
        exports = exports_of(documents)
        expected = self.model_of("-", stdin="\n".join(documents * len(exports)))
        Path("folder").mkdir()
        with zipfile.ZipFile("all.zip", "w") as archive:
            for name, text in exports.items():
                Path("folder", name).write_bytes(gzip.compress(text.encode()))
                archive.writestr(name, text.removeprefix("\ufeff").encode("utf-16"))
        self.assertEqual(self.model_of("folder"), expected)
        self.assertEqual(self.model_of("all.zip"), expected)

    def test_a_bad_record_far_into_a_member_is_named(self):
        lines = exports_of(make_documents(7000))["escaped"].splitlines()
        lines[6500] = lines[6500][:40]
        with zipfile.ZipFile("bad.zip", "w") as archive:
            archive.writestr("part", "\n".join(lines))
        self.fails(f"{TRAIN} -input bad.zip", "bad.zip (part): line 6501: the JSON record is cut")

    def test_text_format_keeps_the_markup(self):
        line = '{"text": "a b"}\n'
        words = [
            row.split()[0] for row in self.model_of("-", "-inputFormat text", line).splitlines()
        ]
        self.assertCountEqual(words[1:], line.split())


if __name__ == "__main__":
    unittest.main()
