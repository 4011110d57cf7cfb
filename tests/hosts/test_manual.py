"""The manual's examples are run as they are printed."""

import lzma
import os
import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from program import SUBVEC, TOPICS, ProgramTest, run, topical_text

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(SUBVEC).parent
DOCS = sorted(ROOT.glob("docs/*.md"))

# These make files that later pages use, so they come first.
FIRST_PAGES = "guide.md", "training.md"
# These have commands that build, install or benchmark.
PAGES_NOT_RUN = "installing.md", "performance.md", "changelog.md"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def examples():
    """Gives each command that follows a `$ `, with the output that is shown beneath it."""
    pages = [ROOT / "docs" / name for name in FIRST_PAGES]
    pages += [page for page in DOCS if page.name not in (*FIRST_PAGES, *PAGES_NOT_RUN, "python.md")]
    for page in pages:
        for block in blocks(page, "console"):
            for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                command, _, shown = example.partition("\n")
                yield page.name, command, shown


def anchors(page):
    """Gives the names by which GitHub links to a page's headings."""
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def has_error(output):
    return re.search(r"^subvec: ", output, re.MULTILINE) is not None


def write_data_sets():
    """Small stand-ins for the public data that the pages name."""
    labels = {
        word: label
        for label, words in zip(("water", "royal", "baking"), TOPICS, strict=True)
        for word in words
    }
    for name, lines, seed in ("cooking.train.txt", 300, 2), ("cooking.valid.txt", 30, 3):
        questions = topical_text(lines, seed).splitlines()
        text = "".join(f"__label__{labels[line.split()[0]]} {line}\n" for line in questions)
        Path(name).write_text(text + "__label__bread bread\n", encoding="utf-8")
    Path("ws353.txt").write_text("river\twater\t9\nking\tqueen\t8\nking\tbread\t1\n")
    records = "".join(f'{{"text": "{line}"}}\n' for line in topical_text().splitlines())
    Path("viwiki.jsonl.xz").write_bytes(lzma.compress(records.encode()))


class Manual(ProgramTest):
    def test_the_programs_commands(self):
        os.environ["PATH"] = f"{BUILD}:{os.environ['PATH']}"
        os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        os.environ.update(OMPI_MCA_btl="self,vader", OMPI_MCA_rmaps_base_oversubscribe="1")
        write_data_sets()
        for page, command, shown in examples():
            with self.subTest(page=page, command=command):
                result = run(["bash", "-o", "pipefail", "-c", command])
                remarks = result.stderr.decode(errors="replace")
                expected = (1, True) if has_error(shown) else (0, False)
                self.assertEqual((result.returncode, has_error(remarks)), expected, remarks)

    def test_every_command_is_shown(self):
        commands = "\n".join(command for _, command, _ in examples())
        for name in re.findall(r"^  (\S+)", self.ok("subvec -help"), re.MULTILINE):
            self.assertIn(f"subvec {name} ", commands)
            self.assertIn(f"`{name}`", (ROOT / "docs/program.md").read_text("utf-8"))
            self.assertIn(name.replace("-", r"\-"), (ROOT / "docs/subvec.1").read_text())

    def test_the_python_examples(self):
        environment = os.environ | {
            "PYTHONPATH": str(ROOT / "examples/python"),
            "SUBVEC_LIBRARY": str(BUILD / "lib/libsubvec.so"),
        }
        for page in DOCS:
            script = "".join(blocks(page, "python"))
            if not script or page.name in PAGES_NOT_RUN:
                continue
            with self.subTest(page=page.name), tempfile.TemporaryDirectory() as folder:
                shutil.copy("corpus.txt", folder)
                result = run([sys.executable, "-B", "-c", script], env=environment, cwd=folder)
                self.assertEqual(result.returncode, 0, result.stderr.decode())

    def test_the_readme_shows_the_example_that_is_built(self):
        [shown] = blocks("README.md", "c")
        self.assertTrue((ROOT / "examples/neighbours.c").read_text().endswith(shown))

    def test_links_lead_somewhere(self):
        for page in (ROOT / "README.md", *DOCS):
            for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
                if "://" in target:
                    continue
                with self.subTest(page=page.name, link=f"{target}#{anchor}"):
                    path = page.parent / target if target else page
                    self.assertTrue(path.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(path))


if __name__ == "__main__":
    unittest.main()
