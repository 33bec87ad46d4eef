from collections import Counter

import numpy as np

from elocute.scoring.word_counts import WordCounts


def test_neighbours_are_the_counts_of_every_single_edit():
    rng, phones = np.random.default_rng(0), 4
    text = [tuple(rng.integers(1, phones, rng.integers(1, 5)).tolist()) for _ in range(150)]
    text += [(3,) * 40, (3,) * 39 + (2,)]
    word_counts, counts = WordCounts.count(text), Counter(text)
    for word in text[-12:]:
        expected = [
            [
                counts[word[: slot // 2] + choice + word[(slot + 1) // 2 :]]
                for choice in [*((phone,) for phone in range(1, phones)), ()]
            ]
            for slot in range(2 * len(word) + 1)
        ]
        assert word_counts.neighbours(word, phones)[:, 1:].tolist() == expected


def test_a_pack_without_a_word_counts_has_no_neighbours(tmp_path):
    WordCounts.count([(1, 3)]).save(tmp_path)
    assert WordCounts.load(tmp_path).neighbours([1, 2], 4)[3, 3] == 1
