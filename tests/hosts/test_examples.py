"""The short examples, built against an installed copy."""

import contextlib
import sqlite3
import unittest

from hosts import (
    BUILD,
    EXAMPLES,
    TOPICS,
    HostTest,
    find,
    first_words,
    install,
    library_folder,
    pkg_config,
    run,
    sentences,
)


class Examples(HostTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.prefix = install(cls.folder)
        cls.absent = cls.folder / "absent"

    def test_neighbours(self):
        program = self.compile_against(self.prefix, "neighbours.c")
        self.assert_neighbours("onion", first_words(run(program, self.model, "onion")))
        self.assertIn("clarinet", first_words(run(program, self.model, "clarinett")))
        self.assertIn("absent", run(program, self.absent, "onion", status=1))

    def test_train(self):
        program, model = self.compile_against(self.prefix, "train.c"), self.folder / "c.vec"
        self.assertIn("100%", run(program, self.corpus, model, "dim", 24))
        self.assertRegex(model.read_text("utf-8"), r"\A\d+ 24\n")
        self.assert_learnt(model)
        self.assertIn("dim", run(program, self.corpus, model, "dim", 0, status=1))

    def test_cpp(self):
        program = self.compile_against(self.prefix, "raii.cpp", compiler=("c++", "-std=c++23"))
        self.assert_neighbours("heron", first_words(run(program, self.corpus, "heron")))
        self.assertIn("absent", run(program, self.absent, "heron", status=1))

    def test_unloading_and_loading_again(self):
        flags = pkg_config(self.prefix, "--cflags", "subvec")
        program = self.compile("cc", EXAMPLES / "reload.c", *flags, "-ldl")
        library = find(self.prefix, "libsubvec.so.1")
        lines = run(program, library, self.corpus, "violin", "cello").split()
        self.assertEqual(lines[1::2], ["unloaded"] * 3)
        for cosine in lines[::2]:
            self.assertGreater(float(cosine), 0.9)

    def test_sqlite(self):
        program = self.compile_against(self.prefix, "sqlite.c", "sqlite3")
        path, model = self.folder / "text.db", self.folder / "rows.sv"
        rows = [None, "", "long " * 300000, *map(" ".join, sentences())]
        with contextlib.closing(sqlite3.connect(path)) as database, database:
            database.execute("CREATE TABLE notes (body TEXT)")
            database.executemany("INSERT INTO notes VALUES (?)", [(row,) for row in rows])
        run(program, path, "SELECT body FROM notes", model)
        self.assert_learnt(model)
        words = run(BUILD / "subvec", "dump", model, "dict")
        self.assertIn("\nlong 300000 ", words)
        self.assertIn(f"\nswan {sum(row.count('swan') for row in sentences())} ", words)

        self.assertIn("no such table", run(program, path, "SELECT * FROM none", model, status=1))
        fails_late = "SELECT iif(rowid < 99, body, abs(-9223372036854775807 - 1)) FROM notes"
        self.assertIn("overflow", run(program, path, fails_late, self.absent, status=1))
        self.assertFalse(self.absent.exists())

    def test_go_from_many_goroutines(self):
        program = self.folder / "goroutines"
        variables = {
            "PKG_CONFIG_PATH": find(self.prefix, "subvec.pc").parent,
            "GOCACHE": self.folder / "go-cache",  # A shared one would keep an earlier prefix.
            "GOPATH": self.folder / "go",
            "CGO_ENABLED": 1,
        }
        run("go", "build", "-buildvcs=false", "-o", program, cwd=EXAMPLES / "go", **variables)
        words = [word for topic in TOPICS for word in topic] * 50
        variables = {"LD_LIBRARY_PATH": library_folder(self.prefix), "GOMAXPROCS": 16}
        *lines, unknown = run(program, self.model, *words, "§§", **variables).splitlines()
        for word, line in zip(words, lines, strict=True):
            self.assert_neighbours(word, line.removeprefix(f"{word}: ").split())
        self.assertEqual(len(set(lines)), len(set(words)))
        self.assertIn("nothing to go on", unknown)


if __name__ == "__main__":
    unittest.main()
