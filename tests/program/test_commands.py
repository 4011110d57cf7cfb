"""The program's own behaviour: errors, pipes, checkpoints and pictures."""

import os
import pty
import random
import signal
import subprocess
import time
import unittest
import xml.etree.ElementTree as xml
from pathlib import Path

from program import SUBVEC, TOPICS, ProgramTest, run, topical_text

TRAIN = "subvec skipgram -input corpus.txt -dim 10 -t 0 -bucket 2000"


class Commands(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.ok(f"{TRAIN} -output m.sv")

    def test_bad_input_gets_one_clear_line_and_writes_nothing(self):
        before = set(os.listdir())
        for flags, cause in {
            "-dim 0": "option dim takes a whole number from 1 to 4096, not '0'",
            "--dimension 5": "there is no option --dimension",
            "-lr": "needs a value",
            "-lr 1000": "diverged",
            "-minCount 99999": "no word reaches minCount",
            "-input missing.txt": "cannot open 'missing.txt'",
            "-input missing.txt -output nowhere/m.vec": "cannot write 'nowhere/m.vec'",
            "-input missing.txt -checkpoint nowhere/c": "cannot write 'nowhere/c'",
            "-output corpus.txt -format vec": "is among the input",
            "-input . -output m.sv": "inside the input folder",
            "-from m.sv -dim 11": "option dim is 11, but",
        }.items():
            self.fails(f"{TRAIN} -output bad.vec {flags}", cause)
        self.fails("subvec cbow -input - -output bad.vec", "the corpus is empty")
        self.fails("subvec cbow -input - -output bad.vec", "at least two words", "a " * 9)
        self.fails("subvec supervised -input corpus.txt -output no.sv", "no line has a label")
        self.fails("subvec nn m.sv zero", "K takes a number")
        self.fails("subvec nn corpus.txt", "not a model")
        self.fails("subvec analogies m.sv", "after 2 of a query's 3 words", "king queen")
        self.fails("subvec analogies m.sv", "line 1 has 2 words", "king queen\na b c d\n")
        self.fails("subvec quantize m.sv small.bin", "only .sv")
        self.fails("subvec similarity m.sv king ξξξ", "nothing to go on for 'ξξξ'")
        self.assertEqual(set(os.listdir()), before)

    def test_the_progress_bar_is_only_for_terminals(self):
        result = run(f"{TRAIN} -output p.vec")
        self.assertEqual(result.stdout, b"")
        self.assertRegex(result.stderr, rb"\ATrained 36 vectors on 12000 words[^\r]*\Z")
        ours, theirs = pty.openpty()
        subprocess.run([SUBVEC, *TRAIN.split()[1:], "-output", "p.vec"], stderr=theirs, check=True)
        self.assertRegex(os.read(ours, 4096), rb"\[=+\] 100.0%")

    def test_queries_are_answered_as_they_arrive(self):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen([SUBVEC, "nn", "m.sv", "1"], text=True, bufsize=1, **pipes) as server:
            for topic, word in zip(TOPICS, ("riverr", "queen", "хлеба"), strict=True):
                server.stdin.write(word + "\n")
                self.assertIn(server.stdout.readline().split()[0], topic)
                self.assertEqual(server.stdout.readline(), "\n")
            rest, complaint = server.communicate("ξξξ")
        self.assertEqual((server.returncode, rest), (0, "\n"))
        self.assertIn("nothing to go on for 'ξξξ'", complaint)

    def test_long_input_keeps_its_order(self):
        pairs = [("river", "water"), ("king", "bread"), ("ξξξ", "king")]
        alone = [
            run(["subvec", "similarity", "m.sv", *pair]).stdout.decode() or "\n" for pair in pairs
        ]
        self.assertGreater(float(alone[0]), float(alone[1]) + 0.3)
        text = "\ufeff" + "".join(f"{a}\t{b}\r\n" for a, b in pairs) * 4000
        self.assertEqual(self.ok("subvec similarity m.sv -verbose 0", text), "".join(alone) * 4000)

    def test_evaluate_and_quantize_report(self):
        Path("pairs.csv").write_text("a,b,score\nriver,water,9\nking,bread,1\nkingz,queen,9\n")
        self.assertRegex(
            self.ok("subvec evaluate m.sv pairs.csv"), r"spearman=86.60 .* answered=3 "
        )
        self.assertRegex(
            self.ok("subvec evaluate m.sv pairs.csv -unseen skip"),
            r"spearman=100.00 .* coverage=66.7",
        )
        report = self.ok("subvec quantize m.sv q.sv")
        self.assertRegex(
            report, rf"as int8: {Path('q.sv').stat().st_size} bytes, mean cosine (0.9999|1)"
        )
        self.assertIn("storage int8\nwords 36\ndim 10\n", self.ok("subvec info q.sv"))

    def test_project_keeps_words_as_text(self):
        Path("odd.vec").write_bytes(b"<b>&amp; 1 0\ncaf\xe9\x01 0 1\n\xe6\xb2\xb3 -1 0.5\n")
        self.ok("subvec project odd.vec map")
        words = ["<b>&amp;", "caf\ufffd\ufffd", "河"]
        self.assertEqual([text.text for text in xml.parse("map.svg").findall("{*}text")], words)
        self.assertEqual(
            Path("map-metadata.tsv").read_text(encoding="utf-8").split("\n"), [*words, ""]
        )
        self.assertEqual(Path("map-vectors.tsv").read_text(), "1\t0\n0\t1\n-1\t0.5\n")

    def test_project_gives_no_word_a_blank_label(self):
        Path("blank.vec").write_text("\u00a0 1 0\n\u3000\u202f 0 1\na\u2028\u00a0 1 1\n", "utf-8")
        self.ok("subvec project blank.vec map")
        self.assertEqual(
            Path("map-metadata.tsv").read_text("utf-8"), "U+00A0\nU+3000U+202F\na\ufffd\u00a0\n"
        )

    def test_training_on_from_bare_vectors(self):
        Path("bare.glove").write_text("Zürich 1 0\ncafé 0 1\n", encoding="utf-8")
        command = "subvec cbow -from bare.glove -input - -minCount 1 -output on.sv"
        self.ok(f"{command} -encoding latin1", "thé thé café".encode("latin1"))
        # By rank, the last old word is taken to have had 10 uses, and the first 10 * 2.7 / 1.7.
        expected = "3\nZürich 16 word\ncafé 11 word\nthé 2 word\n"
        self.assertEqual(self.ok("subvec dump on.sv dict"), expected)
        self.ok(command, "the\u0301 thé cafe\u0301")
        self.assertEqual(self.ok("subvec dump on.sv dict"), expected)
        self.fails(f"{command} -lowercase", "strand the model's word 'Zürich'", "a b")
        self.ok(f"{command} -loss hs", "thé thé café")
        self.assertEqual(self.ok("subvec dump on.sv dict"), expected)
        self.ok("subvec convert bare.glove bare.bin")
        self.ok(f"{command} -from bare.bin", "thé thé café")
        self.assertRegex(self.ok("subvec dump on.sv dict"), "(?s)Zürich.*café.*thé")
        self.fails("subvec predict-word bare.bin", "all zero", "café")

    def interrupt_and_resume(self, flags):
        command = f"subvec skipgram -input long.txt -dim 16 -t 0 -epoch 60 -bucket 999 {flags}"
        self.ok(f"{command} -output alone.sv")
        command += " -output resumed.sv -checkpoint run.ckpt -checkpointEvery 0"
        draw = random.Random(1)
        checkpoint = Path("run.ckpt")
        for stop in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
            last = checkpoint.exists() and checkpoint.stat().st_mtime_ns
            process = subprocess.Popen([SUBVEC, *command.split()[1:]], stderr=subprocess.PIPE)
            while (
                process.poll() is None
                and (checkpoint.exists() and checkpoint.stat().st_mtime_ns) == last
            ):
                time.sleep(0.001)
            time.sleep(draw.uniform(0, 0.01))
            process.send_signal(stop)
            complaint = process.communicate()[1]
            self.assertEqual(process.returncode, 1 if stop == signal.SIGINT else -stop, complaint)
        self.fails(f"{command} -ws 4", "option ws is 4, but the checkpoint has 5")
        self.fails(f"{command} -input corpus.txt", "another corpus")
        self.assertIn(b"Resuming", run(command).stderr)
        self.assertTrue(Path("resumed.sv").read_bytes() == Path("alone.sv").read_bytes())
        self.assertFalse(checkpoint.exists())

    def test_a_killed_run_resumes_to_the_same_bits(self):
        Path("long.txt").write_text(topical_text(4000), encoding="utf-8")
        self.interrupt_and_resume("-thread 1")
        self.interrupt_and_resume("-thread 2 -deterministic")


if __name__ == "__main__":
    unittest.main()
