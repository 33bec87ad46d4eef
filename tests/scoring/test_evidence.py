from types import SimpleNamespace

import numpy as np
import pytest

import spoken
from elocute.learning.listening import Listener
from elocute.native.evidence import ERROR
from elocute.scoring.confusion import zerogram
from elocute.scoring.evidence import Examiner, Witness
from elocute.scoring.stress import stress_rows
from elocute.scoring.word_counts import WordCounts
from ideal import PHONE_FRAMES, PHONES, TOPOLOGY, hear, network_of

CHOICES = (*PHONES.symbols, "-")
EXAMINER = Examiner(
    PHONES, SimpleNamespace(marks=None, embedding=None), TOPOLOGY, zerogram(PHONES), WordCounts.count([])
)


def examine(said, **rules):
    network = network_of("we think so", **rules)
    witness = Witness(EXAMINER, network, spoken.RATE)
    return [witness.examine(heard) for heard in hear(network, f"W IY {said} S OW")][1]


def errors(evidence):
    """By slot: what is there instead, wherever an error is ahead of every choice that passes."""
    ahead = np.flatnonzero(evidence.rows[:, ERROR] > 0).tolist()
    return {slot: CHOICES[evidence.instead[slot].argmax()] for slot in ahead}


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("TH IH NG K", {}),
        ("ZH IH NG K", {1: "ZH"}),
        ("TH UW NG K", {3: "UW"}),
        ("TH IH K", {5: "-"}),
        ("TH R IH NG K", {2: "R"}),
        ("TH IH NG K AH", {8: "AH"}),
        ("TH IH SIL NG K", {}),
    ],
)
def test_rescoring_finds_and_names_an_error_that_no_rule_foresees(said, expected):
    assert errors(examine(said)) == expected


def test_a_substituted_phone_loses_its_nlpp_and_its_confidence_and_the_others_keep_theirs():
    evidence = examine("S IH NG K")
    assert np.diff(evidence.frames).tolist() == [0, PHONE_FRAMES] * 4 + [0]
    assert evidence.nlpp == pytest.approx([-4, 0, 0, 0], abs=1e-4)
    assert evidence.confidence[1::2] == pytest.approx([0, 1, 1, 1], abs=0.05)


@pytest.mark.parametrize(("kind", "expected"), [("accents", {}), ("rules", {1: "F"})])
def test_a_change_passes_only_if_an_accent_makes_it(kind, expected):
    evidence = examine("F IH NG K", **{kind: "TH -> F"})
    assert errors(evidence) == expected
    assert evidence.passed[1] == (not expected)


def viterbi(scores):
    """Through three states in turn."""
    best = [scores[0, 0], -np.inf, -np.inf]
    for row in scores[1:].astype(float):
        best = [max(best[max(k - 1, 0)], best[k]) + row[k] for k in range(3)]
    return best[2]


def test_nlpp_is_the_best_passing_phones_score_less_the_best_phones_for_each_frame(classic):
    listener, tying, checked = Listener(classic.pack), classic.pack.model.tying, []
    scored = listener.score(spoken.samples("long"))
    for evidence in listener.listen(scored, spoken.text("long")).evidence:
        for position in range(1, len(evidence.phones) - 1):
            (left, _, right), slot = evidence.phones[position - 1 : position + 2], 2 * position + 1
            frames = scored.scores[evidence.frames[slot] : evidence.frames[slot + 1]]
            if len(frames) >= 3:
                fits = np.array([viterbi(frames[:, columns]) for columns in tying[left, :, right]])
                passing = fits[evidence.passes[slot, :-1] > 0].max()
                checked.append((evidence.nlpp[position], (passing - fits.max()) / len(frames)))
    found, expected = np.transpose(checked)
    assert len(found) > 15 and expected.min() < 0
    assert found == pytest.approx(expected, abs=0.01)


def test_a_phones_row_ends_with_the_mean_of_the_embedding_over_it():
    listener = Listener("default")
    scored = listener.score(spoken.samples("sink"))
    embedding, evidence = (
        scored.scores[:, listener.pack.model.embedding],
        listener.listen(scored, spoken.text("sink")).evidence[1],
    )
    start, end = evidence.frames[3:5]
    assert evidence.rows[3, -embedding.shape[1] :] == pytest.approx(embedding[start:end].mean(0), abs=1e-4)


def test_a_words_evidence_never_depends_on_audio_after_its_commit(verifier):
    listener, samples = Listener(verifier.pack), spoken.samples("long")
    whole, half = (
        listener.listen(listener.score(each), spoken.text("long")) for each in (samples, samples[:48000])
    )
    for early, late in zip(half.evidence[:4], whole.evidence[:4], strict=True):
        assert early.rows == pytest.approx(late.rows, abs=1e-3)


def test_cues_to_stress_ignore_the_microphones_gain_and_the_voices_register():
    vowels = np.float32([[2.5, -20, 90, 1, 1], [1.9, -28, 86, -2, 0.8], [1.5, -35, 0, 0, 0]])
    other = vowels + np.float32([[0, -15, 12, 0, 0], [0, -15, 12, 0, 0], [0, -15, 0, 0, 0]])
    assert stress_rows(other) == pytest.approx(stress_rows(vowels), abs=1e-4)
