"""Classifiers through the program, beside the real fastText."""

import csv
import io
import json
import random
import select
import signal
import struct
import subprocess
import time
import unittest
from pathlib import Path

from program import SUBVEC, TOPICS, ProgramTest, run

LOSSES = ("softmax", "hs", "ns", "ova")
SMALL = "-dim 10 -bucket 2000 -lr 0.5 -thread 1 -verbose 0"
NAMES = [f"__label__{name}" for name in ("water", "royal", "food", "short", "long")]


def labelled(count, seed):
    """Each line has its topic for a label, and some also their length. A word in four is noise."""
    draw = random.Random(seed)
    for _ in range(count):
        [topic] = draw.choices(range(3), (5, 3, 2))
        size = draw.randint(1, 12)
        words = [
            f"{draw.choice(TOPICS[topic] if draw.random() < 0.75 else draw.choice(TOPICS))}"
            f"{draw.randrange(8) or ''}"
            for _ in range(size)
        ]
        yield [NAMES[topic], *[NAMES[3]] * (size < 3), *[NAMES[4]] * (size > 10)], " ".join(words)


def as_lines(examples):
    return "".join(f"{' '.join(labels)} {text}\n" for labels, text in examples)


class ClassifierTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        Path("train.txt").write_text(as_lines(labelled(3000, 1)), encoding="utf-8")
        odd = (
            "\n \t\nunseen words\r\n__label__other river\nking __label__royal king\rx\nno line end"
        )
        Path("valid.txt").write_text(as_lines(labelled(400, 2)) + odd, "utf-8", newline="")

    def train(self, flags, program="subvec"):
        self.ok(f"{program} supervised -input train.txt {SMALL} {flags}")

    def precision(self, model):
        return float(self.ok(f"subvec test {model} valid.txt").split()[3])

    def predictions(self, program, model, arguments):
        """Labels of equal probability may come in any order."""
        lines = self.ok(f"{program} predict-prob {model} valid.txt {arguments}").splitlines()
        rows = [line.split() for line in lines]
        return [row[1::2] for row in rows], [dict(zip(r[::2], r[1::2], strict=True)) for r in rows]

    def agree(self, model, ours=None):
        for arguments in ("-1", "5 0.3"):
            self.assertEqual(
                self.predictions("subvec", ours or model, arguments),
                self.predictions("fasttext", model, arguments),
            )


class FastTextsModels(ClassifierTest):
    def test_every_loss_and_feature_gives_the_same_digits(self):
        for loss in LOSSES:
            for flags in ("", "-wordNgrams 3 -minn 2 -maxn 4"):
                with self.subTest(loss=loss, flags=flags):
                    self.train(f"-output m -loss {loss} {flags}", "fasttext")
                    self.agree("m.bin")
                    self.ok("subvec convert m.bin m.sv -queryOnly")
                    self.agree("m.bin", ours="m.sv")

    def test_pruned_and_quantised_models_too(self):
        self.train("-output m -loss hs -wordNgrams 2 -minn 3 -maxn 3", "fasttext")
        for flags in ("-cutoff 300 -qnorm -dsub 4", "-dsub 10"):
            self.ok(f"fasttext quantize -input train.txt -output m {flags}")
            self.agree("m.ftz")

    def test_the_other_commands_print_the_same(self):
        self.train("-output m", "fasttext")
        for command in ("predict", "test"):
            for arguments in ("valid.txt", "valid.txt 2", "valid.txt -1 0.4"):
                ours, theirs = (
                    self.ok(f"{program} {command} m.bin {arguments}")
                    for program in ("subvec", "fasttext")
                )
                self.assertEqual(ours, theirs, f"{command} {arguments}")

    def test_the_labels_rows_are_dumped_as_there(self):
        self.train("-output m", "fasttext")
        ours, theirs = (self.ok(f"{name} dump m.bin output") for name in ("subvec", "fasttext"))
        self.assertEqual(ours.split(), theirs.split())

    def test_a_row_that_is_not_a_number_is_named(self):
        self.train("-output m", "fasttext")
        rows, dim = map(int, self.ok("fasttext dump m.bin input").split()[:2])
        before, shape, after = Path("m.bin").read_bytes().partition(struct.pack("<qq", rows, dim))
        Path("m.bin").write_bytes(before + shape + struct.pack("<f", float("nan")) + after[4:])
        self.fails("subvec predict m.bin valid.txt", "row 0 holds a number that is not finite")

    def test_each_label_s_scores_follow_from_fasttext_s_predictions(self):
        """fastText 0.9.2's own test-label loses the recall, and so prints an F1 of up to 2."""
        self.train("-output m", "fasttext")
        lines = Path("valid.txt").read_bytes().decode().split("\n")
        answers = self.ok("fasttext predict m.bin valid.txt 2").splitlines()
        pairs = zip(lines, answers, strict=True)
        cases = [(set(line.split()) & set(NAMES), answer.split()) for line, answer in pairs]
        ours = self.ok("subvec test-label m.bin valid.txt 2").splitlines()
        theirs = self.ok("fasttext test-label m.bin valid.txt 2").splitlines()
        self.assertEqual(ours[-3:-1], theirs[-3:-1])
        for row, their_row in zip(ours[:-3], theirs[:-3], strict=True):
            name = their_row.split()[-1]
            wanted = sum(name in labels for labels, _ in cases)
            given = [name in labels for labels, answer in cases if labels and name in answer]
            precision = f"{sum(given) / len(given):f}" if given else "--------"
            f1, recall = 2 * sum(given) / (wanted + len(given)), sum(given) / wanted
            expected = f"F1-Score : {f1:f}  Precision : {precision}  Recall : {recall:f}   {name}"
            self.assertEqual(row, expected)


class Training(ClassifierTest):
    def test_each_loss_does_as_well_as_fasttext_which_reads_it(self):
        for loss in LOSSES:
            with self.subTest(loss):
                flags = f"-loss {loss} -wordNgrams 2 -minn 3 -maxn 3"
                self.train(f"-output theirs {flags}", "fasttext")
                self.train(f"-output ours {flags}")
                self.assertGreater(self.precision("ours.sv"), self.precision("theirs.bin") - 0.025)
                self.agree("ours.bin", ours="ours.sv")

    def test_one_vs_all_learns_every_label_of_a_line(self):
        self.train("-output m.sv -loss one-vs-all -epoch 20")
        lines = "river\n" + "king crown queen " * 4 + "\n"
        answers = self.ok("subvec predict m.sv - -1 0.5", lines).splitlines()
        self.assertEqual(set(answers[0].split()), {NAMES[0], NAMES[3]})
        self.assertIn(NAMES[1], answers[1])

    def test_a_sorted_file_trains_as_well(self):
        Path("sorted.txt").write_text(as_lines(sorted(labelled(3000, 1))), encoding="utf-8")
        self.train("-output shuffled.sv -epoch 1")
        self.ok(f"subvec supervised -input sorted.txt -output sorted.sv {SMALL} -epoch 1")
        self.assertGreater(self.precision("sorted.sv"), self.precision("shuffled.sv") - 0.02)
        self.assertGreater(self.precision("sorted.sv"), 0.85)

    def test_records_give_the_same_model_as_lines(self):
        examples = [([name[9:] for name in labels], text) for labels, text in labelled(3000, 1)]
        records = ({"tags": labels, "text": text.replace(" ", "\n")} for labels, text in examples)
        table = io.StringIO()
        csv.writer(table).writerows([*[*labels, ""][:2], text] for labels, text in examples)
        train = f"subvec supervised {SMALL} -wordNgrams 2 -output - -format bin -input"
        expected = self.ok(f"{train} train.txt")
        lines = "".join(json.dumps(record) + "\n" for record in records)
        self.assertEqual(self.ok(f"{train} - -labelField tags", lines), expected)
        self.assertEqual(self.ok(f"{train} - -labelField 1,2 -field 3", table.getvalue()), expected)

    def test_labels_are_left_as_they_are_when_words_are_not(self):
        text = "#Big-Cat Lion, tiger!\n#Dog Poodle.\n" * 50
        self.ok(f"subvec supervised -input - -output m.sv {SMALL} -label # -language en", text)
        self.assertEqual(self.ok("subvec predict m.sv -", "LION\npoodle\n"), "#Big-Cat\n#Dog\n")

    def test_lines_without_labels_are_counted(self):
        text = "__label__a x\n\nno label\n__label__b y\nnor here\n"
        remarks = run("subvec supervised -input - -output m.sv", text).stderr.decode()
        self.assertIn(
            "Skipped 2 of the lines, for having no label, the first being line 3", remarks
        )
        self.fails("subvec supervised -input - -output m.sv", "two labels", "__label__a x\n")
        self.fails("subvec supervised -input train.txt -output m.sv -phrases 1", "wordNgrams")

    def test_pretrained_vectors_bring_words_that_the_text_lacks(self):
        Path("words.vec").write_text("4 2\nsea 1 0\nlake 1 0.1\nbun 0 1\npie 0.1 1\n")
        text = "__label__wet sea\n__label__dry bun\n" * 50
        self.ok("subvec supervised -input - -output m.sv -pretrainedVectors words.vec", text)
        answers = self.ok("subvec predict m.sv -", "lake\npie\n")
        self.assertEqual(answers.split(), ["__label__wet", "__label__dry"])

    def test_a_classifier_gains_a_label_and_keeps_what_it_knew(self):
        self.train("-output old.sv -wordNgrams 2")
        text = "__label__pet cat dog\n" * 20 + as_lines(labelled(20, 3))
        self.ok("subvec supervised -input - -output new.sv -from old.sv -lr 0.3", text)
        self.assertGreater(self.precision("new.sv"), self.precision("old.sv") - 0.05)
        self.assertEqual(self.ok("subvec predict new.sv -", "cat dog\n"), "__label__pet\n")

    def test_a_tree_is_not_thrown_away_for_a_new_label(self):
        self.train("-output old.sv -loss hs")
        train = "subvec supervised -input - -output new.sv -from old.sv"
        self.fails(train, "new label such as '__label__pet'", "__label__pet cat dog\n")
        self.ok(train, as_lines(labelled(20, 3)))
        self.assertGreater(self.precision("new.sv"), self.precision("old.sv") - 0.05)

    def test_a_record_s_text_adds_nothing_to_its_labels(self):
        text = '{"text": "a __label__spam b", "label": "ham"}\n{"text": "c", "label": "eggs"}\n'
        self.ok("subvec supervised -input - -output m.sv", text)
        entries = self.ok("subvec dump m.sv dict").splitlines()[1:]
        expected = ["</s>", "__label__eggs", "__label__ham", "a", "b", "c"]
        self.assertEqual(sorted(entry.split()[0] for entry in entries), expected)

    def test_lines_may_end_with_carriage_returns_alone(self):
        text = as_lines(labelled(12000, 1))  # more than one block
        train = f"subvec supervised {SMALL} -epoch 1 -output - -format vec -input ends.txt"
        self.train("-output m.sv")
        results = []
        for end in "\n\r":
            Path("ends.txt").write_text(text, "utf-8", newline=end)
            results.append([self.ok(train), self.ok("subvec predict-prob m.sv ends.txt")])
        self.assertTrue(results[0] == results[1])

    def test_a_deterministic_run_resumes_to_the_same_bits(self):
        flags = f"{SMALL} -input train.txt -wordNgrams 2 -epoch 150 -thread 3 -deterministic"
        self.ok(f"subvec supervised {flags} -output whole.sv")
        self.assertGreater(self.precision("whole.sv"), 0.8)
        command = f"supervised {flags} -output resumed.sv -checkpoint run -checkpointEvery 0"
        with subprocess.Popen([SUBVEC, *command.split()], stderr=subprocess.DEVNULL) as job:
            while job.poll() is None and not Path("run").exists():
                time.sleep(0.001)
            job.send_signal(signal.SIGINT)
        self.assertFalse(Path("resumed.sv").exists())
        self.ok(f"subvec {command} -checkpointEvery 600")
        self.assertEqual(Path("resumed.sv").read_bytes(), Path("whole.sv").read_bytes())

    def test_fasttext_reads_what_is_quantised_here(self):
        self.train("-output m -wordNgrams 2 -bucket 20000")
        before = self.precision("m.bin")
        sizes = []
        for flags in ("-dsub 3", "-cutoff 500 -qnorm", "-cutoff 500 -retrain -epoch 2 -thread 1"):
            self.ok(f"subvec quantize -input train.txt -output m {flags}")
            self.agree("m.ftz")
            self.assertGreater(self.precision("m.ftz"), before - 0.03)
            sizes.append(Path("m.ftz").stat().st_size)
        self.assertLess(3 * sizes[1], sizes[0])
        self.ok("subvec quantize m.sv out.ftz -qout -cutoff 500")
        self.assert_same_numbers(
            *(self.ok(f"{name} predict-prob out.ftz valid.txt") for name in ("subvec", "fasttext"))
        )
        self.ok("subvec quantize m.sv int8.sv")
        self.assertAlmostEqual(self.precision("int8.sv"), before, delta=0.005)

    def test_autotuning_keeps_to_its_size_and_to_what_is_set(self):
        tune = "subvec supervised -input train.txt -output m -autotune-validation valid.txt"
        self.ok(f"{tune} -autotune-duration 2 -autotune-modelsize 20k -dim 6 -bucket 999")
        self.assertLessEqual(Path("m.ftz").stat().st_size, 20000)
        self.assertIn("dim 6\n", self.ok("fasttext dump m.ftz args"))
        self.assertGreater(self.precision("m.ftz"), 0.85)
        self.fails(f"{tune} -autotune-duration 0.3 -autotune-modelsize 1k", "modelsize")
        self.fails(f"{tune} -autotune-modelsize 20k -output m.sv", "the size of an .ftz")
        self.fails(f"{tune} -autotune-metric f2", "autotune-metric takes")
        self.fails(f"{tune} -autotune-metric f1:cat", "'cat', which is not a label")


class Streams(ClassifierTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.ok(f"subvec supervised -input train.txt -output m.sv {SMALL} -wordNgrams 2")

    def test_many_threads_keep_the_order(self):
        Path("long.txt").write_text(as_lines(labelled(2000, 4)) * 10, encoding="utf-8")
        one, four = (self.ok(f"subvec predict-prob m.sv long.txt -thread {n}") for n in (1, 4))
        self.assertEqual(four, one)
        self.assertEqual(one, 10 * one[: len(one) // 10])

    def test_a_pipe_is_answered_line_by_line(self):
        for start, form in (("", "{}\n"), ("", '{{"text": "{}"}}\n'), ("id,text\n", "1,{}\n")):
            command = [SUBVEC, "predict", "m.sv", "-", "-thread", "2"]
            pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
            with subprocess.Popen(command, bufsize=0, **pipes) as job:
                job.stdin.write(start.encode())
                for topic, name in zip(TOPICS, NAMES, strict=False):
                    job.stdin.write(form.format(" ".join(topic[:6])).encode())
                    self.assertTrue(select.select([job.stdout], [], [], 30)[0], "no answer")
                    self.assertEqual(job.stdout.readline().decode(), name + "\n")
                job.stdin.close()
            self.assertEqual(job.returncode, 0)

    def test_filtering_passes_records_through_untouched(self):
        water, royal = (" ".join(topic[:6]) for topic in TOPICS[:2])
        lines = [f'{{ "text":"{water}", "n": 1.50}}\r\n', f'{{"text": "{royal}\\u0020"}}\r\n']
        rows = [f'1,"{water}\n"\r\n', f"2,{royal}\r\n"]
        for header, records in (
            ("", lines),
            ("id,text\r\n", rows),
            ("", [f"{water}\n", f"{royal}\n"]),
        ):
            text = header + "".join(records)
            for arguments, kept in (
                ("water", records[:1]),
                ("__label__water 0.5", records[:1]),
                ("water,royal 0.2", records),
                ("water -invert", records[1:]),
                ("water 1.5", []),
            ):
                self.assertEqual(
                    self.ok(f"subvec filter m.sv - {arguments}", text), header + "".join(kept)
                )

    def test_only_tables_with_one_header_are_filtered_together(self):
        Path("tables").mkdir()
        Path("tables/1.csv").write_text("id,text\n1,river\n")
        Path("tables/2.csv").write_text("id,text\r\n2,king\n")
        command = "subvec filter m.sv tables water 0"
        self.assertEqual(self.ok(command), "id,text\n1,river\n2,king\n")
        Path("tables/2.csv").write_text("text,id\nking,2\n")
        result = run(command)
        self.assertEqual((result.returncode, result.stdout), (1, b"id,text\n1,river\n"))
        self.assertIn(b"different headers", result.stderr)

    def test_misuse_names_its_cause(self):
        self.ok("subvec cbow -input corpus.txt -output words.sv -dim 4 -maxn 0 -epoch 1")
        self.fails("subvec predict words.sv valid.txt", "not a classifier")
        self.fails("subvec predict m.sv valid.txt 0", "K must be")
        self.fails("subvec filter m.sv valid.txt fire", "no label 'fire'")
        self.fails("subvec test m.sv corpus.txt", "no line has any of the model's labels")
        self.fails("subvec predict m.sv -", "line 1: there is no field 'text'", '{"body": "a"}\n')


if __name__ == "__main__":
    unittest.main()
