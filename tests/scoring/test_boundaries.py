"""A sound between two words is blamed on the word that it turns into another."""

import pytest

import spoken
from outcomes import failures, read


@pytest.mark.parametrize(
    ("name", "prompt", "blamed"),
    [
        ("gate", "open the ate", {2: [(0, "inserted", "G")]}),
        ("water", "The water is old", {3: [(0, "inserted", "K")]}),
        ("dogs", "I lie big dogs", {1: [(2, "inserted", "K")]}),
    ],
)
def test_only_one_word_is_blamed(verifier, name, prompt, blamed):
    assert failures(read(verifier, spoken.samples(name), prompt)) == blamed
