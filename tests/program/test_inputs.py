"""Text and models, as people really save them, give the same results as clean ones."""

import bz2
import gzip
import lzma
import tarfile
import unicodedata
import unittest
import zipfile
from pathlib import Path

from program import ProgramTest, run

TRAIN = "subvec skipgram -dim 4 -epoch 1 -bucket 100 -t 0 -thread 1 -output out.vec"


class Inputs(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.text = Path("corpus.txt").read_text(encoding="utf-8")
        cls.data = cls.text.encode()
        cls.clean = cls.vectors("-input corpus.txt")
        lines = cls.data.splitlines(True)
        Path("parts/inner").mkdir(parents=True)
        Path("parts/a.txt").write_bytes(b"".join(lines[:500]).rstrip())
        Path("parts/inner/b.gz").write_bytes(gzip.compress(b"".join(lines[500:])))
        Path("parts/.DS_Store").write_bytes(b"\0\0\0\1junk")
        with tarfile.open("parts.tar", "w") as archive:
            archive.add("parts")
        with zipfile.ZipFile("parts.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name in ("parts/a.txt", "parts/inner/b.gz"):
                archive.write(name)
            archive.writestr("__MACOSX/._a.txt", b"\0\5\26\7")
        cls.packed = {
            "gzip": gzip.compress(cls.data),
            "bzip2": bz2.compress(cls.data),
            "xz": lzma.compress(cls.data),
            "zstd": run("zstd -c", cls.data).stdout,
            "zip": Path("parts.zip").read_bytes(),
            "tar.gz": gzip.compress(Path("parts.tar").read_bytes()),
        }

    @classmethod
    def vectors(cls, flags, stdin=b""):
        cls.ok(f"{TRAIN} {flags}", stdin)
        return Path("out.vec").read_bytes()

    def test_every_form_of_a_corpus_gives_the_same_vectors(self):
        forms = self.packed | {
            "windows": b"\xef\xbb\xbf" + self.data.replace(b"\n", b"\r\n"),
            "old mac": self.data.replace(b"\n", b"\r"),
            "utf-16": self.text.encode("utf-16"),
            "utf-32 in gzip": gzip.compress(self.text.encode("utf-32")),
            "decomposed": unicodedata.normalize("NFD", self.text).encode(),
            "wide spaces": self.text.replace(" ", "\u3000\u00a0").rstrip().encode(),
        }
        for name, contents in forms.items():
            Path("form").write_bytes(contents)
            self.assertEqual(self.vectors("-input form"), self.clean, name)
            self.assertEqual(self.vectors("-input -", contents), self.clean, name)
        for flags in ("parts", "parts/", "parts.tar", "parts/a.txt --input parts/inner"):
            self.assertEqual(self.vectors(f"-input {flags}"), self.clean, flags)

    def test_encodings_are_named_and_never_guessed(self):
        for encoding in ("GB18030", "UTF-16LE"):
            self.assertEqual(
                self.vectors(f"-input - -encoding {encoding}", self.text.encode(encoding)),
                self.clean,
            )
        self.fails(f"{TRAIN} -input -", "set option encoding", self.text.encode("UTF-16LE"))
        self.fails(f"{TRAIN} -input - -encoding ASCII", "byte 5 is not valid ASCII", "a b cô")
        self.fails(f"{TRAIN} -input corpus.txt -encoding klingon", "klingon")
        result = run(f"{TRAIN} -input -", self.data + b"caf\xe9 " * 5)
        self.assertIn(b"Kept 5 tokens that are not UTF-8, the first on line 1501", result.stderr)
        self.assertIn(b"\ncaf\xe9 ", Path("out.vec").read_bytes())

    def test_a_cut_off_archive_is_an_error(self):
        for contents in self.packed.values():
            for share in (0.1, 0.5, 0.8):
                Path("cut").write_bytes(contents[: int(len(contents) * share)])
                self.fails(f"{TRAIN} -input cut", "cut off")
        with tarfile.open("parts.tar") as archive:
            between_members = archive.getmembers()[-1].offset
        Path("cut").write_bytes(Path("parts.tar").read_bytes()[:between_members])
        self.fails(f"{TRAIN} -input cut", "cut off")

    def test_compressed_models(self):
        self.vectors("-input corpus.txt")
        expected = self.ok("subvec print-word-vectors out.vec", "river 河")
        for name in ("m.vec", "m.w2v", "m.glove", "m.bin", "m.sv"):
            self.ok(f"subvec convert out.vec {name}")
            Path("m.gz").write_bytes(gzip.compress(Path(name).read_bytes()))
            with zipfile.ZipFile("m.zip", "w", zipfile.ZIP_DEFLATED) as archive:
                archive.write(name)
            for path in (name, "m.gz", "m.zip"):
                self.assertEqual(self.ok(f"subvec print-word-vectors {path}", "river 河"), expected)
        with zipfile.ZipFile("m.zip", "a") as archive:
            archive.write("m.vec")
        self.fails("subvec info m.zip", "more than one file")


if __name__ == "__main__":
    unittest.main()
