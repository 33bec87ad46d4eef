import pytest

from elocute.base.phones import Pronunciation
from elocute.text.syllables import syllabify


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        ("Thought", "Th ough t"),
        ("knight", "kn igh t"),
        ("make", "m a k"),
        ("children", "ch i l d r e n"),
        ("one", "o o n"),
        ("box", "b o x x"),
        ("she’s", "sh e s"),
        ("well-read", "w e ll r ea d"),
        ("cafe\u0301", "c a f e\u0301"),
        ("BBC", "B B B B C C"),
        ("Zorblat", "Z o r b l a t"),
        ("[ship](/S IY P/)", "s i p"),
    ],
)
def test_each_phone_points_at_its_letters(english, text, letters):
    (word,) = english.read(text)
    spans = english.letters(word, word.pronunciations[0].phones)
    assert [word.text[start:end] for start, end in spans] == letters.split()


@pytest.mark.parametrize("text", ["$4.50", "3rd", "&", "Dr.", "Mr"])
def test_a_token_that_is_not_spelled_out_stands_for_all_its_phones(english, text):
    (word,) = english.read(text)
    first = word.pronunciations[0]
    assert english.letters(word, first) == [(0, len(text))] * len(first.phones)


@pytest.mark.parametrize(
    "syllables",
    [
        "S T R EH NG K TH S",
        "EH K . S T R AH",
        "AE T . L AH S",
        "S IH NG . ER",
        "K AH M . P Y UW . T ER",
        "AH . P L AY",
        "B IH . T W IY N",
        "K EY . AA S",
        "HH M",
    ],
)
def test_syllables_take_the_longest_onset(english, syllables):
    word = Pronunciation.parse(syllables.replace(".", "").split())
    assert " . ".join(" ".join(word.phones[a:b]) for a, b in syllabify(word, english.phones)) == syllables


def test_no_syllable_crosses_a_break(english):
    (word,) = english.read("six-eight")
    assert syllabify(word.pronunciations[0], english.phones) == [(0, 4), (4, 6)]
