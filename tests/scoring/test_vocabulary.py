from collections import Counter

import numpy as np

from elocute.scoring.vocabulary import Vocabulary


def test_neighbours_are_the_counts_of_every_single_edit():
    rng, phones = np.random.default_rng(0), 4
    text = [tuple(rng.integers(1, phones, rng.integers(1, 5)).tolist()) for _ in range(150)]
    text += [(3,) * 40, (3,) * 39 + (2,)]
    vocabulary, counts = Vocabulary.count(text), Counter(text)
    for word in text[-12:]:
        expected = [
            [
                counts[word[: slot // 2] + choice + word[(slot + 1) // 2 :]]
                for choice in [*((phone,) for phone in range(1, phones)), ()]
            ]
            for slot in range(2 * len(word) + 1)
        ]
        assert vocabulary.neighbours(word, phones)[:, 1:].tolist() == expected


def test_a_pack_without_a_vocabulary_has_no_neighbours(tmp_path):
    assert not Vocabulary.load(tmp_path).neighbours([1, 2], 4).any()
    Vocabulary.count([(1, 3)]).save(tmp_path)
    assert Vocabulary.load(tmp_path).neighbours([1, 2], 4)[3, 3] == 1
