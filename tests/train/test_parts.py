"""The trainer's four parts know nothing of each other, nor of the files that drive them."""

import re
import unittest
from pathlib import Path

LIB = Path(__file__).resolve().parents[2] / "lib"
PARTS = {"examples", "input", "loss", "sync"}


def reached_from(path, seen):
    for name in re.findall(r'^#include "(train/[^"]+)"', path.read_text(), re.MULTILINE):
        if name not in seen:
            seen.add(name)
            reached_from(LIB / name, seen)
    return seen


class Parts(unittest.TestCase):
    def test_a_part_includes_only_itself_and_what_all_share(self):
        """Every function must have a prototype, so there is no call without an include."""
        shared = {"merge.h", "parameters.h", "parent.h", "quad.h", "row_map.h", "tuning.h"}
        for part in PARTS:
            reached = set()
            for path in (LIB / "train" / part).iterdir():
                reached_from(path, reached)
            self.assertEqual({name.split("/")[1] for name in reached} - shared, {part})


if __name__ == "__main__":
    unittest.main()
