"""What the tests of installing and embedding share."""

import os
import random
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SUBVEC_BUILD"]).resolve()
EXAMPLES = ROOT / "examples"
REUSE_OBJECTS = ROOT / "tests/support/reuse_objects.sh"
STRICT = ["-Wall", "-Wextra", "-Werror"]

# A sentence keeps to one topic, so a word's neighbours must be from its own.
TOPICS = [
    ["violin", "trumpet", "guitar", "clarinet", "piano", "drum", "cello", "flute"],
    ["cabbage", "potato", "onion", "spinach", "carrot", "leek", "radish", "jalapeño"],
    ["falcon", "sparrow", "heron", "magpie", "pigeon", "swan", "thrush", "eagle"],
]


def sentences(count=20000, topics=TOPICS):
    chance = random.Random(1)
    return [chance.choices(chance.choice(topics), k=12) for _ in range(count)]


def run(*command, status=0, stdin="", cwd=None, **variables):
    """Return what a command prints: its output, or its complaint if it is meant to fail."""
    words = [str(word) for word in command]
    given = {**os.environ, **variables}  # A value of None takes a variable away.
    environment = {name: str(value) for name, value in given.items() if value is not None}
    done = subprocess.run(
        words, input=stdin, cwd=cwd, env=environment, capture_output=True, encoding="utf-8"
    )
    if done.returncode != status:
        raise AssertionError(
            f"{shlex.join(words)} gave {done.returncode}:\n{done.stdout}{done.stderr}"
        )
    return done.stderr if status else done.stdout


def install(folder):
    """Install and then move the tree, so that no path in it can be absolute."""
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def commit_copy(origin):
    """Make a git repository of the tree under test, which may not be committed anywhere."""
    for name in "cmake", "include", "lib", "examples", "tests", "docs":
        shutil.copytree(ROOT / name, origin / name, ignore=shutil.ignore_patterns("build"))
    for name in "CMakeLists.txt", "LICENSE":
        shutil.copy(ROOT / name, origin)
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for command in ("init", "-b", "main"), ("add", "."), ("commit", "-m", "Copy"):
        run("git", *identity, *command, cwd=origin, GIT_CONFIG_GLOBAL="/dev/null")
    return origin


def find(tree, name):
    (path,) = tree.rglob(name)
    return path


def pkg_config(prefix, *arguments):
    folder = find(prefix, "subvec.pc").parent
    return shlex.split(run("pkg-config", *arguments, PKG_CONFIG_PATH=folder))


def library_folder(prefix):
    return find(prefix, "libsubvec.so.1").parent


def first_words(output):
    return [line.split()[0] for line in output.splitlines() if line]


class HostTest(unittest.TestCase):
    """Has a folder outside the checkout, with a corpus and a model in it."""

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="subvec-host-")
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.corpus, cls.model = cls.folder / "corpus.txt", cls.folder / "model.sv"
        cls.corpus.write_text("".join(" ".join(words) + "\n" for words in sentences()), "utf-8")
        run(BUILD / "subvec", "skipgram", "-input", cls.corpus, "-output", cls.model, "-thread", 1)

    def compile(self, compiler, source, *flags):
        program = Path(tempfile.mkdtemp(dir=self.folder)) / "program"
        run(compiler, *STRICT, source, *flags, "-o", program)
        return program

    def compile_against(self, prefix, source, *packages, compiler=("cc", "-std=c23")):
        flags = pkg_config(prefix, "--cflags", "--libs", "subvec", *packages)
        rpath = f"-Wl,-rpath,{library_folder(prefix)}"
        return self.compile(compiler[0], EXAMPLES / source, *compiler[1:], *flags, rpath)

    def assert_neighbours(self, word, found):
        (topic,) = (topic for topic in TOPICS if word in topic)
        self.assertEqual(len(set(found)), 5, found)
        self.assertLessEqual(set(found), set(topic) - {word})

    def assert_learnt(self, model, *program):
        answer = run(*(program or [BUILD / "subvec"]), "nn", model, 5, stdin="violin\n")
        self.assert_neighbours("violin", first_words(answer))
