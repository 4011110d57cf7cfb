"""Text and models, as people really save them, give the same results as clean ones."""

import bz2
import gzip
import io
import lzma
import os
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
            "long zstd": run("zstd -c --long=31", cls.data).stdout,
            "pzstd": run("pzstd -c", cls.data).stdout,
            "streamed zip": run("zip - -", cls.data).stdout,
            "zip64": cls.ok("zip -fz wide.zip corpus.txt") and Path("wide.zip").read_bytes(),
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

    def tar_of(self, data):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as archive:
            member = tarfile.TarInfo("part")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
        return packed.getvalue()

    def test_joined_files_are_all_read(self):
        lines = self.data.splitlines(True)
        first, second = b"".join(lines[:700]), b"".join(lines[700:])
        tars = self.tar_of(first) + self.tar_of(second)
        for name, contents in {
            "gzips": b"".join(map(gzip.compress, lines)),
            "padded": gzip.compress(first) + bytes(700) + gzip.compress(second) + bytes(9),
            "mixed": bz2.compress(first) + bz2.compress(b"") + lzma.compress(second),
            "tars": tars,
            "tars in gzip": gzip.compress(tars),
            "twice": gzip.compress(bz2.compress(self.data)),
        }.items():
            self.assertEqual(self.vectors("-input -", contents), self.clean, name)

    def test_nothing_after_the_first_part_is_ignored(self):
        tar = Path("parts.tar").read_bytes()
        for name, contents in (self.packed | {"tar": tar}).items():
            damaged = bytes(byte ^ 0xFF for byte in contents[:4]) + contents[4:]
            for rest in (b"plain text\n", self.data, damaged):
                with self.subTest(name):
                    Path("joined").write_bytes(contents + rest)
                    self.fails(f"{TRAIN} -input joined", "damaged")
        self.fails(f"{TRAIN} -input -", "damaged", self.packed["zip"] * 2)
        Path("holed").mkdir()
        Path("holed/a.txt").write_bytes(self.data)
        Path("holed/b.txt").write_bytes(bytes(1024) + self.data)
        self.fails(f"{TRAIN} -input holed", "holed/b.txt: byte 0 is zero")
        nested = self.data
        for _ in range(9):
            nested = gzip.compress(nested)
        self.fails(f"{TRAIN} -input -", "nested more than 8 deep", nested)

    def test_text_is_never_taken_for_an_archive(self):
        for start in ("PK001", "PK00", "BZh9", "P*M8", "ustar"):
            vectors = self.vectors("-input - -minCount 1", f"{start} a b\n" + self.text)
            self.assertIn(f"\n{start} ".encode(), vectors)

    def test_a_zips_hidden_members_and_links_are_left_out(self):
        with zipfile.ZipFile("odd.zip", "w") as archive:
            archive.writestr("dữ liệu/sông.txt", self.data)
            archive.writestr("dữ liệu/.ẩn", "hidden words " * 9)
            link = zipfile.ZipInfo("link")
            link.create_system, link.external_attr = 3, 0o120777 << 16
            archive.writestr(link, "a target " * 9)
        for flags, stdin in (("odd.zip", b""), ("-", Path("odd.zip").read_bytes())):
            run(f"{TRAIN} -input {flags}", stdin, env=os.environ | {"LC_ALL": "C"}, check=True)
            self.assertEqual(Path("out.vec").read_bytes(), self.clean)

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
