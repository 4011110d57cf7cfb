"""What users of gensim type, own vectors and documents, and pickling."""

import copy
import gc
import multiprocessing
import os
import pickle
import unittest

import numpy as np
from hosts import HostTest, sentences

import subvec

KEYS = ["east", "north", "west", "north east", "7"]
ROWS = np.array([[2, 0], [0, 3], [-1, 0], [1, 1], [3, -4]], np.float32)


def keys_of(ranking):
    return [key for key, _ in ranking]


class Habits(HostTest):
    def setUp(self):
        self.compass = subvec.Model.from_vectors(KEYS, ROWS.astype(float))

    def test_a_model_is_a_mapping_from_words_to_vectors(self):
        model = self.compass
        self.assertEqual((list(model), model.key_to_index["west"]), (KEYS, 2))
        for key, row in ("north east", 3), (7, 4), (np.int64(7), 4), (["west", 7], [2, 4]):
            np.testing.assert_array_equal(model[key], ROWS[row])
        for missing in "south", 0, ["east", "south"]:
            self.assertRaises(KeyError, model.__getitem__, missing)
        self.assertRaisesRegex(TypeError, "item 1.*missing", model.__getitem__, ["east", None])
        self.assertRaises(TypeError, subvec.Model, "model.sv")
        np.testing.assert_allclose(model.wv.get_vector(7, norm=True), [0.6, -0.8])

    def test_vectors_are_a_view_that_outlives_the_model(self):
        trained = subvec.train(self.corpus, dim=10)  # Its rows are padded.
        for model in trained, subvec.Model.open(self.model, map=True), trained.shrink():
            expected, vectors, word = model.matrix(), model.vectors, model["swan"]
            is_shared = np.shares_memory(vectors, copy.copy(model).vectors)
            self.assertEqual(is_shared, model.info().storage == "float")
            self.assertFalse(vectors.flags.writeable or word.flags.writeable)
            np.testing.assert_array_equal(word, expected[model.get_index("swan")])
            model.close()
            gc.collect()
            np.testing.assert_array_equal(vectors, expected)
            self.assertRaisesRegex(ValueError, "closed", model.__getitem__, "swan")

    def test_counts_and_origins(self):
        model = subvec.Model.open(self.model)
        swans = sum(sentence.count("swan") for sentence in sentences())
        self.assertEqual(model.get_vecattr("swan", "count"), swans)
        self.assertEqual(model.counts.sum(), 12 * len(sentences()))
        self.assertEqual(model.origins(["swan", "swans", "§§"]).tolist(), list(subvec.Origin))

    def test_most_similar_by_hand(self):
        model = self.compass
        [(key, cosine)] = model.most_similar([("east", 3), ("north", 4)], topn=1)
        self.assertEqual(key, "north east")
        self.assertAlmostEqual(cosine, 1.4 / 2**0.5, 6)
        self.assertEqual(
            keys_of(model.most_similar(negative="west", topn=2)), ["east", "north east"]
        )
        self.assertEqual(keys_of(model.most_similar([ROWS[2], "north"], topn=1)), ["west"])
        self.assertEqual(keys_of(model.most_similar("east", restrict_vocab=3)), ["north", "west"])
        self.assertEqual(keys_of(model.most_similar("east", topn=1, exclude=["north east"])), ["7"])
        self.assertEqual(model.most_similar({"east": 3, "north": 4}, topn=1), [(key, cosine)])
        self.assertRaisesRegex(
            AttributeError, "use sentence_vector", getattr, model, "get_mean_vector"
        )
        self.assertRaisesRegex(KeyError, "'south'", model.most_similar, ["east", "south"])
        self.assertEqual(model.doesnt_match(["south", "east", "west", "north east", 7]), "west")

    def test_gensim_s_keywords_name_ours(self):
        for theirs, ours in ("vector_size", "dim"), ("size", "dim"), ("min_count", "minCount"):
            with self.assertRaisesRegex(subvec.OptionError, f"{theirs} is gensim's.*use {ours}"):
                subvec.train(self.corpus, **{theirs: 5})

    def test_integer_ids_are_words(self):
        baskets = np.array([[100, 101], [200, 201]] * 50)
        self.assertCountEqual(subvec.train(baskets, dim=4), ["100", "101", "200", "201"])
        spelt = subvec.train(baskets, dim=4, maxn=6, spelling="tolerant")
        for ask in spelt.__getitem__, spelt.most_similar, spelt.neighbours, spelt.word_vector:
            self.assertRaisesRegex(KeyError, "no id 1001", ask, 1001)

    def test_lists_of_names_are_files_and_other_lists_are_not(self):
        for names in [str(self.corpus), "absent.txt"], ["absent.txt"]:
            self.assertRaisesRegex(subvec.FileError, "absent.txt", subvec.train, names)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir("/")
        for texts in ["tmp"], ["tmp", "swan.com"], ["swan.com"]:
            self.assertEqual(len(subvec.Model.open(self.model).embed(texts)), len(texts))

    def test_documents(self):
        words = subvec.Model.open(self.model)
        texts = ["violin drum", ["leek", "onion"], "drum violin"]
        documents = words.embed(texts, ["a", "b", "c"], sentence="sif")
        by_sif = subvec.Model.open(self.model, sentence="sif").sentence_vectors(texts)
        np.testing.assert_array_equal(documents.vectors, by_sif)
        self.assertRaises(subvec.UnsupportedError, documents.neighbours, "a", approximate=True)
        documents.build_index()
        self.assertEqual(keys_of(documents.search("carrot", words, 1, approximate=True)), ["b"])
        first, second, _ = documents.pairs(0.99999)
        self.assertEqual((first.tolist(), second.tolist()), ([0], [2]))
        self.assertEqual(words.embed([self.corpus]).words[-1], str(len(sentences())))

    def test_models_pickle_whole(self):
        model = subvec.Model.open(self.model, map=True, sentence="sif", spelling="strict")
        model.build_index()
        again = pickle.loads(pickle.dumps(model))
        np.testing.assert_array_equal(*(m.sentence_vector("swann leek") for m in (model, again)))
        self.assertGreater(again.info().index_cells, 0)
        copy.deepcopy(model).close()
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            self.assertEqual(pool.apply(model.neighbours, ["swan"]), model.neighbours("swan"))
            self.assertRaises(subvec.NotFoundError, pool.apply, model.neighbours, ["§§"])


if __name__ == "__main__":
    unittest.main()
