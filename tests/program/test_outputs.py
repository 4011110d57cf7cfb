"""No command loses a file, a finished run, or what an output already holds."""

import bz2
import gzip
import lzma
import os
import re
import resource
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from program import SUBVEC, ProgramTest, run

SMALL = "-dim 4 -epoch 1 -bucket 100 -thread 1"
TRAIN = f"subvec skipgram -input corpus.txt {SMALL}"
NOBODY = 65534


def shell(script):
    return run(["sh", "-c", script.replace("subvec ", f"{SUBVEC} ")])


class Outputs(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.ok(f"{TRAIN} -output m")
        cls.vec = Path("m.vec").read_bytes()
        cls.glove = cls.vec.split(b"\n", 1)[1]

    def shell_fails(self, script, cause):
        result = shell(script)
        self.assertEqual(result.returncode, 1, script)
        self.assertIn(cause, result.stderr.decode())

    def test_a_dash_is_the_descriptor_itself(self):
        for name in ("-", "/dev/stdout", "/dev/fd/1"):
            Path("log").write_bytes(b"before\n")
            shell(f"{{ subvec convert m.sv {name} -format glove; echo after; }} >> log")
            self.assertEqual(Path("log").read_bytes(), b"before\n" + self.glove + b"after\n")
        self.assertEqual(run(f"{TRAIN} -output - -format vec").stdout, self.vec)
        self.fails(f"{TRAIN} -output -", "option format is not set")
        self.assertIn(
            "storage int8", self.ok("subvec info -", run("subvec quantize m.sv -").stdout)
        )
        Path("headed").write_bytes(b"a title\n" + Path("m.sv").read_bytes())
        self.assertIn(b"words 36", shell("{ read title; subvec info -; } < headed").stdout)
        self.assertIn("spearman=100", self.ok("subvec evaluate m.sv -", "king king 2\nking 河 1"))
        self.fails("subvec nn -", "standard input is for the queries")
        self.assertFalse([name for name in os.listdir() if name.startswith("-")])

    def test_a_descriptor_that_does_not_block(self):
        Path("wide.vec").write_text("".join(f"w{i} 1 2\n" for i in range(50000)))
        ours, theirs = os.pipe2(os.O_NONBLOCK)
        os.set_blocking(ours, True)
        command = [SUBVEC, "convert", "wide.vec", "-", "-format", "glove"]
        with subprocess.Popen(command, stdout=theirs), open(ours, "rb") as pipe:
            os.close(theirs)
            time.sleep(0.3)
            self.assertEqual(pipe.read(), Path("wide.vec").read_bytes())

    def test_a_dangling_link_is_followed(self):
        Path("store").mkdir()
        Path("store/hop.vec").symlink_to("real.vec")
        Path("link.vec").symlink_to("store/hop.vec")
        self.ok("subvec convert m.sv link.vec")
        self.assertTrue(Path("link.vec").is_symlink() and Path("store/hop.vec").is_symlink())
        self.assertEqual(Path("store/real.vec").read_bytes(), self.vec)

    def test_no_output_overwrites_or_joins_an_input(self):
        for name in ("pre.vec", "pre.output", "pre.svg", "d.vec"):
            Path(name).write_bytes(self.vec)
        Path("texts/inner").mkdir(parents=True)
        Path("elsewhere").mkdir()
        shutil.copy("corpus.txt", "texts")
        Path("texts/more").symlink_to("../elsewhere")
        Path("into.vec").symlink_to("texts/new.vec")
        os.link("texts/corpus.txt", "hard.vec")
        Path("alias.sv").symlink_to("d.vec")
        Path("d.sv").symlink_to("d.vec")
        before = sorted(Path().rglob("*"))
        for flags in (
            "-pretrainedVectors pre.vec -output pre",
            "-from pre.output -output pre.sv -saveOutput",
            "-from pre.vec -output other.sv -checkpoint pre.vec",
            "-input - -output pre < pre.vec",
            "-from - -output pre < pre.vec",
            "-input texts -output hard.vec",
            "-from d.vec -output alias.sv",
            "-from d.vec -output /dev/stdout -format vec >> d.vec",
            "-output - -format vec >> corpus.txt",
        ):
            self.shell_fails(f"{TRAIN} {flags}", "is among the input")
        for output in ("texts/m", "texts/inner/m.sv", "elsewhere/m.sv", "into.vec"):
            self.fails(f"{TRAIN} -input texts -output {output}", "inside the input folder")
        self.fails(f"{TRAIN} -input texts -output a.sv -checkpoint texts/c", "inside the input")
        for name in ("-", "/dev/stdout"):
            self.shell_fails(f"subvec convert d.vec {name} -format vec >> d.vec", "among the input")
        self.fails(f"{TRAIN} -output d", "are one file")
        self.fails(f"{TRAIN} -output /dev/null -format vec -saveOutput", "to name a file")
        self.fails("subvec project pre.svg pre", "is among the input")
        self.assertEqual(sorted(Path().rglob("*")), before)
        for name in ("pre.vec", "pre.output", "pre.svg", "d.vec"):
            self.assertEqual(Path(name).read_bytes(), self.vec)
        self.ok(f"{TRAIN} -input texts -output texts/.hidden.sv")
        self.ok(f"{TRAIN} -from pre.vec -output pre.vec")
        self.assertNotEqual(Path("pre.vec").read_bytes(), self.vec)

    def test_names_mean_what_they_say(self):
        unpackers = {
            "a.vec.gz": gzip.decompress,
            "a.VEC.BZ2": bz2.decompress,
            "a.txt.xz": lzma.decompress,
            "a.vec.zst": lambda data: run("zstd -d", data).stdout,
            "a.txt": bytes,
        }
        before = set(os.listdir())
        for name, unpack in unpackers.items():
            self.ok(f"{TRAIN} -output {name}")
            self.assertEqual(unpack(Path(name).read_bytes()), self.vec, name)
        self.ok(f"{TRAIN} -output A.BIN")
        self.assertEqual(Path("A.BIN").read_bytes(), Path("m.bin").read_bytes())
        self.fails(f"{TRAIN} -output a.ftz", "only a classifier")
        for name in ("a.gz", "a.vec.zip", "a.tar.gz", "/dev/null"):
            self.fails(f"{TRAIN} -output {name}", "does not name a format")
        self.assertEqual(set(os.listdir()) - before, {*unpackers, "A.BIN"})
        said = run(f"{TRAIN} -output wiki.en").stderr.decode()
        self.assertIn("Wrote wiki.en.sv\nWrote wiki.en.vec\nWrote wiki.en.bin\n", said)

    def test_large_files_compress_whole(self):
        self.ok(f"{TRAIN} -bucket 40000 -dim 16 -output big")
        for extension, tool in {"gz": "gzip", "bz2": "bzip2", "xz": "xz", "zst": "zstd"}.items():
            self.ok(f"subvec convert big.sv big.bin.{extension}")
            self.assertTrue(
                run(f"{tool} -dc big.bin.{extension}").stdout == Path("big.bin").read_bytes()
            )

    def test_a_word_that_the_format_cannot_hold_is_refused_before_training(self):
        Path("spaced.glove").write_text("new york 1 2 3 4\nriver 4 3 2 1\n")
        for output in ("no", "no.w2v", "no.sv -saveOutput"):
            command = f"{TRAIN} -epoch 1000000 -from spaced.glove -output {output}"
            self.fails(command, "cannot hold the word 'new york'")
        self.assertFalse(list(Path().glob("no.*")))

    def assert_rescued(self, complaint, expected):
        [path] = re.findall(r"the model is kept as '(.*)'", complaint.decode())
        self.assertEqual(Path(path).read_bytes(), Path(expected).read_bytes())
        shutil.rmtree(Path(path).parent)

    def test_a_prefix_is_written_whole_or_not_at_all(self):
        olds = [Path(f"old.{extension}") for extension in ("sv", "vec", "bin")]
        for old in olds:
            old.write_text("old")
        result = run(
            f"{TRAIN} -bucket 100000 -output old",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
        )
        self.assertRegex(
            result.stderr, rb"cannot write 'old.bin': File too large; the model is kept"
        )
        self.assertEqual([old.read_text() for old in olds], ["old"] * 3)
        [kept] = Path().glob("subvec-rescued-*")
        self.assertIn("words 36", self.ok(f"subvec info {kept}/model.sv"))
        shutil.rmtree(kept)

    def test_a_run_is_kept_when_its_folder_vanishes(self):
        Path("doomed").mkdir()
        os.mkfifo("slow")
        Path("doomed/m.sv").symlink_to("../slow")
        command = [SUBVEC, *TRAIN.split()[1:], "-output", "doomed/m", "-bucket", "100000"]
        self.ok(f"{TRAIN} -bucket 100000 -dim 64 -output expected.sv")  # more than a pipe holds
        with subprocess.Popen([*command, "-dim", "64"], stderr=subprocess.PIPE) as process:
            with open("slow", "rb") as first_output:  # which opens only after the training
                shutil.rmtree("doomed")
                first_output.read()
            self.assert_rescued(process.communicate()[1], "expected.sv")
        self.assertEqual(process.returncode, 1)
        self.assert_rescued(shell(f"{TRAIN} -output - -format sv > /dev/full").stderr, "m.sv")

    def test_a_mounted_file_is_refused_before_training(self):
        Path("mounted.sv").touch()
        mount = ["unshare", "-rm", "sh", "-c"]
        if run([*mount, "mount --bind m.sv mounted.sv"]).returncode != 0:
            self.skipTest("this system does not let us mount")
        training = f"{TRAIN} -epoch 1000000 -output mounted.sv".replace("subvec", SUBVEC)
        self.fails([*mount, f"mount --bind m.sv mounted.sv && {training}"], "is a mount point")

    @unittest.skipUnless(os.geteuid() == 0, "only root can own files as another user")
    def test_a_replaced_file_keeps_its_owner(self):
        Path("theirs.vec").touch()
        os.chown("theirs.vec", NOBODY, NOBODY)
        self.ok("subvec convert m.sv theirs.vec")
        kept = Path("theirs.vec").stat()
        self.assertEqual((kept.st_uid, kept.st_gid, kept.st_size), (NOBODY, NOBODY, len(self.vec)))

    def test_copying_over_a_model_in_use_never_mixes_answers(self):
        self.ok(f"{TRAIN} -seed 1 -output other")
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        for kind, change, is_harmless in (
            ("sv", "cp other.sv served", False),
            ("bin", "cp other.bin served", False),
            ("bin", "dd if=other.bin of=served conv=notrunc", False),
            ("sv", "truncate -s 0 served", False),
            ("sv", "cp other.sv next && mv next served", True),
        ):
            shutil.copy2(f"m.{kind}", "served")
            old = self.ok("subvec nn served 1", "king")
            with subprocess.Popen([SUBVEC, "nn", "served", "1"], text=True, **pipes) as server:
                print("king", file=server.stdin, flush=True)
                self.assertEqual(server.stdout.readline() + server.stdout.readline(), old)
                self.assertEqual(shell(change).returncode, 0)
                answer, complaint = server.communicate("king\n")
            self.assertEqual((server.returncode, answer), (0, old) if is_harmless else (1, ""))
            self.assertEqual("overwritten while in use" in complaint, not is_harmless)

    def test_truncating_a_model_during_a_dump_is_an_error_and_no_crash(self):
        self.ok(f"{TRAIN} -bucket 100000 -output dumped.bin")
        whole = self.ok("subvec dump dumped.bin input").encode()
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen([SUBVEC, "dump", "dumped.bin", "input"], bufsize=0, **pipes) as dump:
            start = dump.stdout.read(1)
            os.truncate("dumped.bin", 0)
            rest, complaint = dump.communicate()
        self.assertEqual(dump.returncode, 1)
        self.assertTrue(whole.startswith(start + rest))
        self.assertIn(b"overwritten while in use", complaint)


if __name__ == "__main__":
    unittest.main()
