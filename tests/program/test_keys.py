"""Asking for words that hold spaces."""

import unittest
from pathlib import Path

from program import ProgramTest, topical_text

PLACES = "United States\t1 0\nUnited\t0 1\nStates\t0 -1\nCanada\t4 3\nNew York\t3 4\n"


class Keys(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        Path("places.tsv").write_text(PLACES)
        text = topical_text().replace("river ", "Hà Nội ")
        cls.ok("subvec cbow -input - -output vi.sv -lowercase -phrases 1 -dim 8 -bucket 999", text)

    def test_a_line_that_is_one_key_needs_no_flag(self):
        self.assertEqual(self.ok("subvec nn places.tsv 1", "United States\r\n"), "Canada 0.8\n\n")
        self.assertEqual(*(self.ok("subvec nn vi.sv", key) for key in ("HÀ NỘI", "hà_nội")))
        self.assertEqual(
            self.ok("subvec nn places.tsv 1", "United Canada\n"),
            "New York 0.8\n\nNew York 0.96\n\n",
        )

    def test_tabs_separate_keys(self):
        self.assertEqual(
            self.ok("subvec similarity places.tsv", "United States\tNew York"), "0.6\n"
        )
        self.assertEqual(self.ok("subvec similarity places.tsv", "United States"), "-1\n")
        for query in ("New York\tCanada\tUnited States\n", "New York\nCanada\nUnited States\n"):
            self.assertRegex(self.ok("subvec analogies places.tsv 1", query), r"\AUnited 0.24")
        self.assertEqual(
            self.ok(
                "subvec print-sentence-vectors places.tsv", "United States\tUnited\nNew York\n"
            ),
            "0.5 0.5 \n0.6 0.8 \n",
        )

    def test_vectors_are_printed_word_by_word_unless_asked(self):
        command = "subvec print-word-vectors places.tsv"
        self.assertEqual(self.ok(command, "United States"), "United 0 1 \nStates 0 -1 \n")
        self.assertEqual(
            self.ok(f"{command} -tabs", "United States\tNew York\n"),
            "United States\t1 0 \nNew York\t3 4 \n",
        )

    def test_a_context_may_hold_a_key(self):
        Path("twins.tsv").write_text("New York\t3 4\ntwin\t3 4\n")
        self.ok("subvec cbow -from twins.tsv -input corpus.txt -output on.sv -maxn 0")
        self.assertEqual(
            *(self.ok("subvec predict-word on.sv", key) for key in ("New York", "twin"))
        )

    def test_a_search_for_several_words_leaves_them_all_out(self):
        asked = ["king", "queen", "crown", "throne", "palace"]
        found = self.ok("subvec nn vi.sv 99 -tabs", " ".join(asked)).split()[::2]
        words = self.ok("subvec dump vi.sv dict").split()[1::3]
        self.assertCountEqual(found, set(words) - set(asked))

    def test_a_long_line_is_answered_word_by_word(self):
        answer = self.ok("subvec similarity places.tsv", "United States " * 100000)
        self.assertEqual(answer, "-1\n" * 100000)


if __name__ == "__main__":
    unittest.main()
