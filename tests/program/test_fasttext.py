"""Against the real fastText program, in both directions."""

import itertools
import re
import shlex
import struct
import unittest
from pathlib import Path

from program import TOPICS, ProgramTest, topical_text

WORDS = "river riverside sông sóng 河 河流 река реками x </s>\n"
SENTENCES = "the river flows\nvua 王 королева  unseenword\n\nbread\n"
SMALL = "-dim 10 -bucket 2000 -t 1 -thread 1 -verbose 0"


class FastText(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        lines = topical_text().splitlines()
        labelled = (f"__label__{n % 300} {line}\n" for n, line in enumerate(lines))
        Path("labelled.txt").write_text("".join(labelled), encoding="utf-8")
        cls.ok(f"fasttext skipgram -input corpus.txt -output theirs {SMALL}")
        cls.ok(f"fasttext cbow -input labelled.txt -output labels -loss hs -minn 1 {SMALL}")
        cls.ok(f"fasttext skipgram -input corpus.txt -output plain -maxn 0 {SMALL}")
        cls.ok(f"fasttext supervised -input labelled.txt -output sup -minn 2 -maxn 4 {SMALL}")

    def agree(self, command, stdin=""):
        self.assert_same_numbers(
            self.ok(f"subvec {command}", stdin), self.ok(f"fasttext {command}", stdin)
        )

    def test_their_models_give_their_vectors(self):
        for model in ("theirs", "labels", "plain", "sup"):
            self.agree(f"print-word-vectors {model}.bin", WORDS)
            self.agree(f"print-ngrams {model}.bin sông")
            for part in ("args", "dict", "input"):
                self.agree(f"dump {model}.bin {part}")
        self.agree("dump labels.bin output")
        self.agree("print-sentence-vectors theirs.bin", SENTENCES)

    def test_our_models_give_them_our_vectors(self):
        for flags in ("skipgram", "cbow -maxn 0", "cbow -loss hs -minn 1 -saveOutput"):
            self.ok(f"subvec {flags} -input corpus.txt -output ours {SMALL}")
            theirs = self.ok("fasttext print-word-vectors ours.bin", WORDS)
            self.assertIn("refine full\n", self.ok("subvec info ours.sv"))
            ours = self.ok("subvec print-word-vectors ours.sv -spelling strict", WORDS)
            self.assert_same_numbers(ours, theirs)
            self.assert_same_numbers(
                self.ok("subvec print-word-vectors ours.vec", "river"), theirs.split("\n")[0] + "\n"
            )
        rows = [
            line.split(" ", 1)[1] for line in Path("ours.output").read_text().splitlines(True)[1:]
        ]
        self.assert_same_numbers(
            "".join(rows), self.ok("fasttext dump ours.bin output").split("\n", 1)[1]
        )

    def test_quantised_models(self):
        for flags in ("", "-qnorm -dsub 3", "-cutoff 300 -qnorm -qout"):
            self.ok(f"fasttext quantize -input labelled.txt -output sup -verbose 0 {flags}")
            self.agree("print-word-vectors sup.ftz", WORDS)
            self.ok("subvec convert sup.ftz sup.sv")
            self.assertEqual(
                *(self.ok(f"subvec print-word-vectors sup.{kind}", WORDS) for kind in ("sv", "ftz"))
            )
        self.fails("subvec convert sup.ftz pruned.bin", "pruned")

    def test_converting_to_sv_and_back_loses_nothing(self):
        for model in ("theirs", "labels", "plain", "sup"):
            self.ok(f"subvec convert {model}.bin there.sv")
            self.ok("subvec convert there.sv back.bin")
            self.assertTrue(
                Path("back.bin").read_bytes() == Path(f"{model}.bin").read_bytes(), model
            )

    def test_a_classifiers_sentence_vectors(self):
        sentences = SENTENCES + "__label__7 king __label__new queen 河\r\nno line feed at the end"
        for flags in ("-wordNgrams 3", "-wordNgrams 1", "-minn 2 -maxn 4 -wordNgrams 2"):
            self.ok(f"fasttext supervised -input labelled.txt -output grams {SMALL} {flags}")
            self.agree("print-sentence-vectors grams.bin", sentences)
            theirs = self.ok("fasttext print-sentence-vectors grams.bin", sentences)
            for command in ("convert", "convert -queryOnly", "quantize -storage float"):
                self.ok(f"subvec {command} grams.bin grams.sv")
                ours = self.ok("subvec print-sentence-vectors grams.sv", sentences)
                self.assert_same_numbers(ours, theirs)
        self.ok("fasttext quantize -input labelled.txt -output grams -cutoff 300 -verbose 0")
        self.agree("print-sentence-vectors grams.ftz", sentences)

    def test_options_past_our_ranges_are_kept(self):
        self.ok(f"fasttext cbow -input corpus.txt -output wide -ws 150 -neg 1001 -epoch 1 {SMALL}")
        self.agree("dump wide.bin args")
        self.ok("subvec convert wide.bin wide.sv")
        self.ok("subvec convert wide.sv back.bin")
        self.assertTrue(Path("back.bin").read_bytes() == Path("wide.bin").read_bytes())
        onward = "subvec cbow -from wide.sv -input corpus.txt -output on.sv -neg 5"
        self.fails(onward, "cannot take the model's own ws")
        self.ok(f"{onward} -ws 5")

    def test_a_bin_in_another_encoding(self):
        Path("latin.txt").write_bytes("café thé cafés crème\n".encode("latin1") * 9)
        self.ok(f"fasttext skipgram -input latin.txt -output latin {SMALL}")
        theirs = self.ok("fasttext print-word-vectors latin.bin", "café cafe".encode("latin1"))
        theirs = theirs.replace("caf\udce9", "café")
        self.ok("subvec convert latin.bin utf8.bin -encoding latin1")
        for command in (
            "subvec print-word-vectors latin.bin -encoding latin1",
            "fasttext print-word-vectors utf8.bin",
        ):
            self.assert_same_numbers(self.ok(command, "café cafe"), theirs)

    def test_every_flag_that_their_training_takes(self):
        flags = """
            -minCount 2|-minCountLabel 3|-wordNgrams 2|-bucket 500|-minn 2|-maxn 4|-t 10|-label @
            -lr 0.1|-lrUpdateRate 50|-dim 6|-ws 3|-epoch 2|-neg 2|-loss hs|-loss softmax|-loss ns
            -loss ova|-loss one-vs-all
            -thread 2|-pretrainedVectors ''|-saveOutput|-seed -1|-verbose 1|-cutoff 9|-dsub 4
            -retrain|-qnorm|-qout|-autotune-validation ''|-autotune-metric f1
            -autotune-predictions 2|-autotune-duration 9|-autotune-modelsize 1M
        """
        each = [shlex.split(flag) for flag in re.split(r"[|\n]", flags.strip())]
        Path("short.txt").write_text(topical_text(60), encoding="utf-8")
        start = f"-input short.txt -output flags {SMALL}".split()
        for model in ("skipgram", "cbow"):
            for flag in each:
                self.ok(["subvec", model, *start, *flag])
            dumps = []
            for program in ("fasttext", "subvec"):
                self.ok([program, model, *start, *itertools.chain(*each)])
                dumps.append(self.ok("fasttext dump flags.bin args"))
            self.assertEqual(*dumps)
            self.assertIn("-minCount", self.ok(f"subvec {model} -h"))
        self.fails(["subvec", "cbow", *start, "-autotune-validation", "v"], "only for classifiers")

    def test_other_programs_flags_are_refused_by_name(self):
        florets = "mode hashCount"
        word2vecs = """train size window sample hs negative threads iter min-count alpha classes
            debug binary save-vocab read-vocab cbow"""
        for flag in f"{florets} {word2vecs}".split():
            self.fails(f"subvec cbow -input corpus.txt -output no -{flag} 1", f"no option -{flag};")

    def test_labels_are_left_out_when_named(self):
        words = []
        for program in ("fasttext", "subvec"):
            self.ok(f"{program} cbow -input labelled.txt -output named -label __label__1 {SMALL}")
            words.append(
                {row.split()[0] for row in Path("named.vec").read_text("utf-8").splitlines()}
            )
        self.assertEqual(*({word for word in found if "label" in word} for found in words))
        self.assertIn("__label__2", words[1])

    def test_searches(self):
        # fastText never stops at the end of its input, so take only its first answer.
        for command, query in (
            ("nn", "river"),
            ("nn", "riverside"),
            ("analogies", "king queen река"),
        ):
            script = f"echo {query} | fasttext {command} theirs.bin 5 | head -n 6"
            theirs = re.sub(r"Query.*\? |Loading.*\n", "", self.ok(["sh", "-c", script]))
            ours = self.ok(f"subvec {command} theirs.bin 5", query)
            self.assert_same_numbers(ours, "".join(theirs.splitlines(True)[:5]) + "\n")

    def test_their_tree_predicts_and_trains_on(self):
        self.ok(f"subvec cbow -from labels.bin -input corpus.txt -output more.sv {SMALL}")
        for model in ("labels.bin", "more.sv"):
            answer = self.ok(f"subvec predict-word {model} 13", "king queen crown").split()
            chances = dict(zip(answer[::2], map(float, answer[1::2]), strict=True))
            self.assertGreater(sum(chances.get(word, 0) for word in [*TOPICS[1], "</s>"]), 0.95)

    def test_other_versions_and_damage(self):
        model = Path("theirs.bin").read_bytes()
        Path("11.bin").write_bytes(model[:4] + struct.pack("<i", 11) + model[8:])
        self.agree("print-word-vectors 11.bin", WORDS)
        for cause, contents in {
            "before May 2017": model[8:],
            "floret": model[:52] + struct.pack("<ii", 2, 2) + model[52:],
            "version 13": model[:4] + struct.pack("<i", 13) + model[8:],
            "a matrix at byte": model[:-5],
            "a word at byte": model[:64] + struct.pack("<iii", 2**30, 2**30, 0) + model[76:94],
        }.items():
            Path("bad.bin").write_bytes(contents)
            self.fails("subvec info bad.bin", cause)

    def test_a_bin_that_would_answer_differently_is_refused_before_training(self):
        for flags in ("-exact", "-lowercase", "-splitHan", "-phrases 1"):
            self.fails(f"subvec skipgram -input missing.txt -output no {flags}", "lossy")
        self.ok(f"subvec skipgram -input corpus.txt -output yes.bin -lowercase -lossy {SMALL}")
        self.agree("print-word-vectors yes.bin", WORDS)


if __name__ == "__main__":
    unittest.main()
