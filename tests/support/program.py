"""What the tests of the program share."""

import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

SUBVEC = str(Path(os.environ["SUBVEC_BUILD"]) / "subvec")
TOPIC_WORDS = """\
river rivers stream water flows banks sông nước 河 海 река реки
king queen kings crown throne palace vua nữ 王 后 король корона
bread cheese eating dinner kitchen cooked cơm phở 饭 茶 хлеб ужин"""
TOPICS = [line.split() for line in TOPIC_WORDS.splitlines()]


def topical_text(lines=1500, seed=1):
    draw = random.Random(seed)
    weights = range(len(TOPICS[0]) + 3, 3, -1)
    return "".join(
        " ".join(draw.choices(draw.choice(TOPICS), weights, k=8)) + "\n" for _ in range(lines)
    )


def run(command, stdin=b"", **settings):
    stdin = stdin.encode() if isinstance(stdin, str) else stdin
    words = command.split() if isinstance(command, str) else command
    words = [SUBVEC if word == "subvec" else word for word in words]
    return subprocess.run(words, input=stdin, capture_output=True, timeout=120, **settings)


class ProgramTest(unittest.TestCase):
    """The tests of a class run in one empty folder, which starts with corpus.txt."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="subvec-test-")
        cls.addClassCleanup(folder.cleanup)
        os.chdir(folder.name)
        Path("corpus.txt").write_text(topical_text(), encoding="utf-8")

    @classmethod
    def ok(cls, command, stdin=b""):
        result = run(command, stdin)
        if result.returncode != 0:
            raise AssertionError(f"{command}: {result.stderr.decode(errors='replace')}")
        return result.stdout.decode(errors="surrogateescape")

    def fails(self, command, cause, stdin=b""):
        result = run(command, stdin)
        self.assertEqual((result.returncode, result.stdout), (1, b""), command)
        self.assertRegex(result.stderr.decode(), r"\Asubvec: [^\n]+\n\Z")
        self.assertIn(cause, result.stderr.decode())

    def assert_same_numbers(self, ours, theirs, tolerance=1.5e-4):
        """Words and layout must be the same, and numbers the same to about the last digit."""
        self.assertEqual(ours.count("\n"), theirs.count("\n"))
        self.assertGreater(len(ours), 0)
        for our_line, their_line in zip(ours.split("\n"), theirs.split("\n"), strict=True):
            for a, b in zip(our_line.split(" "), their_line.split(" "), strict=True):
                if a != b:
                    self.assertAlmostEqual(
                        float(a), float(b), delta=tolerance * abs(float(b)) + 1e-6
                    )
