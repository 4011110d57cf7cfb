"""The manual's examples are run as they are printed."""

import os
import re
import sys
import unittest
from pathlib import Path

from program import SUBVEC, ProgramTest, run

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(SUBVEC).parent


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


class Manual(ProgramTest):
    def test_the_programs_commands(self):
        os.environ["PATH"] = f"{BUILD}:{os.environ['PATH']}"
        os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        os.environ.update(OMPI_MCA_btl="self,vader", OMPI_MCA_rmaps_base_oversubscribe="1")
        pages = "docs/program.md", "docs/text.md", "docs/classifiers.md"
        script = "".join(block for page in pages for block in blocks(page, "sh"))
        script += "".join(re.findall(r"^\$ (.*\n)", (ROOT / "docs/search.md").read_text(), re.M))
        self.assertIn("pairs.csv spearman=", self.ok(["sh", "-e", "-c", script]))
        for name in re.findall(r"^  (\S+)", self.ok("subvec -help"), re.MULTILINE):
            self.assertIn(f"subvec {name} ", script)
            self.assertIn(name.replace("-", r"\-"), (ROOT / "docs/subvec.1").read_text())

    def test_the_python_example(self):
        paths = {
            "PYTHONPATH": ROOT / "examples/python",
            "SUBVEC_LIBRARY": BUILD / "lib/libsubvec.so",
        }
        result = run([sys.executable, "-B", "-c", *blocks("docs/api.md", "python")], env=paths)
        self.assertRegex(result.stdout.decode(), r"^\[\('\w+', ", result.stderr)

    def test_the_readme_shows_the_example_that_is_built(self):
        [shown] = blocks("README.md", "c")
        self.assertTrue((ROOT / "examples/neighbours.c").read_text().endswith(shown))

    def test_links_lead_somewhere(self):
        for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
            for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
                path = page.parent / target if target else page
                self.assertTrue(path.exists(), path)
                if anchor:
                    self.assertRegex(path.read_text("utf-8"), f"(?i)# {anchor.replace('-', ' ')}\n")


if __name__ == "__main__":
    unittest.main()
