"""Refining, against its equations in double precision; and the defaults for words that are ids."""

import random
import unittest
from pathlib import Path

import numpy as np
from program import ProgramTest, run

SMALL = "-dim 20 -t 0 -epoch 3 -thread 1 -verbose 0"


def overlapping_topics():
    """Each line draws on two of 30 topics, so the vectors spread over many directions."""
    draw = random.Random(1)
    words = ["".join(draw.choices("aeioubdklmnrs", k=7)) for _ in range(300)]
    topics = [words[first::30] for first in range(30)]
    lines = (draw.choices(draw.choice(topics) + draw.choice(topics), k=10) for _ in range(3000))
    return "".join(" ".join(line) + "\n" for line in lines)


def length(rows):
    return np.linalg.norm(rows, axis=1, keepdims=True)


def refine(words, outputs, turned, straight):
    weights = (np.arange(len(words)) + 10.0) ** -0.8
    weights /= weights.sum()
    mixed = words - weights @ words
    if outputs is not None:
        outputs = outputs - weights @ outputs
        outputs *= length(mixed) / length(outputs)
        left, _, right = np.linalg.svd(outputs.T * weights @ mixed)
        mixed = mixed + outputs @ (turned * left @ right) + straight * outputs
        mixed -= weights @ mixed
    variances, axes = np.linalg.eigh(mixed.T * weights @ mixed)
    return mixed @ (axes * (variances / variances.mean()) ** -0.18) @ axes.T


class Refining(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        text = overlapping_topics()
        cls.word = text.split()[0]
        cls.queries = f"{cls.word} {cls.word}ing {cls.word[2:]}\n"
        Path("topics.txt").write_text(text)
        cls.ok(f"subvec skipgram -input topics.txt -output full -bucket 30000 {SMALL}")
        cls.ok(f"subvec skipgram -input topics.txt -output none -bucket 30000 {SMALL} -refine none")

    def matrix(self, model, which="words"):
        text = self.ok(f"subvec convert {model} - -format glove -digits 9 -vectors {which}")
        return np.array([line.split()[1:] for line in text.splitlines()], float)

    def assert_close(self, actual, expected, share):
        self.assertLess((length(actual - expected) / length(expected)).max(), share)

    def test_the_equations_with_subwords(self):
        rows_in_a_bag = 1 + 7 + 6 + 5 + 4
        words = self.matrix("none.sv") - 0.8 * self.matrix("none.sv", "input") / rows_in_a_bag
        expected = refine(words, self.matrix("none.sv", "output"), 0.62, 0)
        self.assert_close(self.matrix("full.sv"), expected, 0.01)

    def test_the_equations_without(self):
        for mode, turned, straight in ("skipgram", 0.5, 0.1), ("cbow", 0.3, 0.3):
            self.ok(f"subvec {mode} -input topics.txt -output words.sv -maxn 0 {SMALL}")
            self.ok("subvec refine words.sv plain.sv -refine none")
            plain = self.matrix("plain.sv"), self.matrix("plain.sv", "output")
            self.assert_close(self.matrix("words.sv"), refine(*plain, turned, straight), 0.01)

    def test_bare_vectors_are_centred_and_whitened(self):
        self.ok("subvec refine none.vec bare.sv")
        self.assert_close(self.matrix("bare.sv"), refine(self.matrix("none.vec"), None, 0, 0), 0.01)

    def test_vectors_of_zeros_and_flat_directions_do_no_harm(self):
        rows = np.random.default_rng(1).normal(1, 1, (50, 3)) * [1, 1, 0]
        rows[7] = 0
        lines = (f"w{id} {' '.join(map(str, row))}\n" for id, row in enumerate(rows))
        Path("flat.glove").write_text("".join(lines))
        self.ok("subvec refine flat.glove flat.sv")
        refined = self.matrix("flat.sv")
        self.assertEqual((refined[7].any(), refined[:, 2].any()), (False, False))
        self.assertLess(abs(refined).max(), 5)

    def test_refining_later_is_the_same_and_can_be_undone(self):
        for source in "none.sv", "none.bin":
            self.ok(f"subvec refine {source} later.sv -spelling strict")
            self.assert_same_numbers(
                self.ok("subvec print-word-vectors later.sv", self.queries),
                self.ok("subvec print-word-vectors full.bin", self.queries),
                tolerance=2e-3,
            )
        self.ok("subvec refine full.sv undone.sv -refine none")
        self.assert_close(self.matrix("undone.sv"), self.matrix("none.sv"), 1e-6)

    def test_nothing_is_refined_twice(self):
        for source in "full.sv", "full.bin", "full.vec":
            self.ok(f"subvec refine {source} again.sv")
            self.assert_close(self.matrix("again.sv"), self.matrix(source), 1e-6)
        self.fails("subvec refine full.bin plain.sv -refine none", "not kept its plain")

    def test_freezing_keeps_refined_vectors_whatever_the_parent_keeps(self):
        onward = f"subvec skipgram -input corpus.txt -output on.sv -freeze -keepIds {SMALL}"
        self.ok("subvec convert full.sv served.sv -queryOnly")
        for parent, count in ("full.sv", 300), ("served.sv", 300), ("full.sv -firstWords 2", 2):
            self.ok(f"{onward} -from {parent}")
            self.assertTrue((self.matrix("on.sv")[:count] == self.matrix("full.sv")[:count]).all())
            self.assertIn("refine full\n", self.ok("subvec info on.sv"))
        self.fails(f"{onward} -from full.sv -refine none", "option refine would move")

    def test_prediction_is_that_of_the_plain_vectors(self):
        self.assert_same_numbers(
            *(self.ok(f"subvec predict-word {name}.sv", self.word) for name in ("full", "none"))
        )

    def test_a_bin_makes_up_for_its_lost_mean_in_predicting(self):
        words = [line.split()[0] for line in Path("full.vec").read_text().splitlines()[1:]]
        outputs, weights = self.matrix("full.bin", "output"), (np.arange(300) + 10.0) ** -0.8
        hidden = self.matrix("full.bin")[0] - 0.7 * weights @ outputs / weights.sum()
        chances = np.exp(outputs @ hidden) / np.exp(outputs @ hidden).sum()
        expected = f"{words[chances.argmax()]} {chances.max()}\n\n"
        self.assert_same_numbers(
            self.ok("subvec predict-word full.bin 1", words[0]), expected, 1e-3
        )

    def test_smaller_files_answer_alike(self):
        expected = self.ok("subvec print-word-vectors full.sv -spelling strict", self.queries)
        for command in "convert -queryOnly", "quantize -storage float":
            self.ok(f"subvec {command} full.sv small.sv")
            found = self.ok("subvec print-word-vectors small.sv -spelling strict", self.queries)
            self.assert_same_numbers(found, expected, tolerance=2e-3)
            self.fails("subvec refine small.sv plain.sv -refine none", "not kept its plain")

    def test_what_is_left_plain(self):
        for flags in "-exact", "-dim 200":
            self.ok(f"subvec cbow -input topics.txt -output left.sv -maxn 0 {SMALL} {flags}")
            self.assertIn("refine none\n", self.ok("subvec info left.sv"))
        Path("labelled.txt").write_text("__label__a one two\n__label__b three\n")
        self.ok("fasttext supervised -input labelled.txt -output labels -thread 1 -verbose 0")
        self.fails("subvec refine labels.bin no.sv", "classifier")
        self.fails("subvec print-sentence-vectors labels.bin -sentence sif", "classifier", "one")


class Ids(ProgramTest):
    def train(self, spell, flags=""):
        lines = [line.split() for line in overlapping_topics().splitlines()[:500]]
        ids = {word: id for id, word in enumerate(sorted(set().union(*lines)))}
        text = "".join(" ".join(spell(word, ids[word]) for word in line) + "\n" for line in lines)
        result = run(f"subvec cbow -input - -output ids.sv -dim 4 -epoch 1 {flags}", text)
        info = dict(line.split() for line in self.ok("subvec info ids.sv").splitlines())
        return info["maxn"], info["spelling"], "ids" in result.stderr.decode()

    def test_ids_get_no_ngrams_unless_asked(self):
        for form in "item_{1:08}", "https://example.org/{0}", "user_{0}", "{1:x}0":
            self.assertEqual(self.train(form.format), ("0", "strict", True), form)
        self.assertEqual(self.train("item_{1}".format, "-minn 3"), ("6", "strict", False))

    def test_prose_with_some_numbers_keeps_them(self):
        outcome = self.train(lambda word, id: word if id % 3 else str(id))
        self.assertEqual(outcome, ("6", "tolerant", False))


if __name__ == "__main__":
    unittest.main()
