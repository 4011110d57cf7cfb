"""Languages through the program: lower case, presets and lists of phrases."""

import itertools
import unicodedata
import unittest
from pathlib import Path

from program import ProgramTest


class LowerCase(ProgramTest):
    def test_sigma_in_every_short_context_is_as_python_has_it(self):
        neighbours = ["", "Α", "a", "Σ", "_", "1", "-", "'", ".", "\u0301", "\u00ad", "河", "ª"]
        contexts = itertools.product(neighbours, repeat=4)
        words = {f"{a}{b}Σ{c}{d}" for a, b, c, d in contexts}
        train = "subvec cbow -input - -output m.sv -lowercase -minCount 1 -dim 2 -maxn 0 -epoch 1"
        self.ok(train, " ".join(sorted(words)))
        ours = {line.split()[0] for line in self.ok("subvec dump m.sv dict").splitlines()[1:]}
        self.assertEqual(ours, {unicodedata.normalize("NFC", word.lower()) for word in words})


class Presets(ProgramTest):
    TRAIN = "subvec cbow -input corpus.txt -dim 4 -bucket 99 -epoch 1"

    def options_of(self, flags):
        self.ok(f"{self.TRAIN} -output m.sv {flags}")
        return dict(line.split() for line in self.ok("subvec dump m.sv args").splitlines())

    def test_a_flag_overrides_the_language_wherever_it_stands(self):
        self.assertEqual(self.options_of("-language vi")["maxn"], "4")
        for flags in ("-maxn 5 -language vi", "-language vi -maxn 5"):
            options = self.options_of(flags)
            self.assertEqual((options["minn"], options["maxn"]), ("1", "5"))
        self.assertEqual(self.options_of("-language vi -language en")["maxn"], "6")

    def test_a_switch_can_be_turned_off(self):
        for flags, expected in (("", "hòa"), ("-lowercase=false", "Hòa")):
            self.ok(f"{self.TRAIN} -input - -output m.sv -language vi {flags}", "Hoà\n" * 9)
            self.assertIn(f"\n{expected} 9 ", self.ok("subvec dump m.sv dict"))

    def test_training_on_takes_a_new_language_but_keeps_what_was_chosen_for_an_old_one(self):
        self.ok(f"{self.TRAIN} -output plain.sv")
        self.ok(f"{self.TRAIN} -output vi.sv -language vi -ws 7")
        options = self.options_of("-from plain.sv -language vi")
        self.assertEqual((options["ws"], options["maxn"]), ("2", "6"))
        self.assertEqual(self.options_of("-from vi.sv -language vi")["ws"], "7")

    def test_listed_phrases_are_kept_for_queries_and_for_training_on(self):
        Path("list.txt").write_text("ΟΔΟΣ ΑΘΗΝΑΣ\t12\r\nsingle\r\n", encoding="utf-16")
        text = "Οδος Αθηνας river\n" * 9
        self.ok(f"{self.TRAIN} -input - -output a.sv -lowercase -phraseList list.txt", text)
        self.ok(f"{self.TRAIN} -input - -output b.sv -from a.sv", text)
        self.assertIn("\nοδος_αθηνας 18 ", self.ok("subvec dump b.sv dict"))
        vectors = self.ok(
            "subvec print-word-vectors b.sv -tabs", "ΟΔΟΣ_ΑΘΗΝΑΣ\nΟδος Αθηνας\nοδος_αθηνας\n"
        )
        self.assertEqual(len({line.split("\t")[1] for line in vectors.splitlines()}), 1)

    def test_a_chinese_dictionary_may_have_counts_and_tags(self):
        Path("dictionary.txt").write_text("北京大学 2053 nt\n", encoding="utf-8")
        flags = "-language zh -phrases 0 -phraseList dictionary.txt"
        self.ok(f"{self.TRAIN} -input - -output m.sv {flags}", "去北京大学\n" * 9)
        self.assertIn("\n北京大学 9 ", self.ok("subvec dump m.sv dict"))

    def test_a_list_that_cannot_serve_is_refused(self):
        Path("words.txt").write_text("北京\n上海\n", encoding="utf-8")
        Path("pair.txt").write_text("river water\n")
        self.fails(f"{self.TRAIN} -output m.sv -phraseList words.txt", "needs option splitHan")
        self.fails(
            f"{self.TRAIN} -output m.bin -verbose 0 -phraseList pair.txt", "cannot record phrases"
        )
        self.fails(f"{self.TRAIN} -output pair.txt -phraseList pair.txt", "pair.txt")
        self.assertEqual(Path("pair.txt").read_text(), "river water\n")


if __name__ == "__main__":
    unittest.main()
