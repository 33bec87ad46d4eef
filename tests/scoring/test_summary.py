import numpy as np
import pytest

import spoken
from outcomes import failures, joined, read, room


def test_a_pause_is_reported_where_it_was_and_slows_the_pace(verifier):
    text = f"{spoken.text('gate')} {spoken.text('bananas')}"
    quick, slow = (read(verifier, joined("gate", room(seconds), "bananas"), text) for seconds in (0, 3))
    [pause] = [pause for pause in slow.pace.pauses if pause.end - pause.start > 3]
    assert (pause.before, pause.start, pause.end) == (3, slow.words[2].end, slow.words[3].start)
    assert slow.pace.words_per_minute == pytest.approx(
        60 * 6 / (slow.words[5].end - slow.words[0].start), abs=0.1
    )
    assert slow.scores.fluency < quick.scores.fluency


def test_only_words_that_were_read_well_count_as_correct_per_minute(verifier):
    result = read(verifier, spoken.samples("long"), spoken.text("long").replace("boat", "boil"))
    good = len(result.words) - len(failures(result))
    assert good < len(result.words)
    assert result.pace.words_correct_per_minute / result.pace.words_per_minute == pytest.approx(
        good / 14, abs=0.01
    )


def test_completeness_is_the_share_of_words_read_and_lowers_the_total(verifier):
    whole, half = (
        read(verifier, spoken.samples("gate"), text)
        for text in ("open the gate", "open the gate. She likes cheese")
    )
    assert (whole.scores.completeness, half.scores.completeness) == (100, 50)
    assert half.scores.total < 0.6 * whole.scores.total


def test_syllables_cover_the_word_and_carry_the_lexicons_stress(verifier):
    word = read(verifier, spoken.samples("bananas"), "bananas are cheap").words[0]
    assert [(s.phones, s.stress) for s in word.syllables] == [((0, 2), 0), ((2, 4), 1), ((4, 7), 0)]
    assert word.stress == ("correct", 1, 1)


@pytest.mark.parametrize(
    ("code", "change"),
    [
        (None, lambda samples: samples),
        ("clipping", lambda samples: np.clip(30 * samples, -1, 1)),
        ("quiet", lambda samples: samples / 200),
        ("noise", lambda samples: samples + np.random.default_rng(0).normal(0, 0.02, len(samples))),
        (
            "narrow_band",
            lambda samples: np.fft.irfft(np.fft.rfft(samples)[: len(samples) // 4], len(samples)),
        ),
    ],
    ids=lambda value: "" if callable(value) else value,
)
def test_each_fault_of_a_recording_gets_its_own_warning_once(verifier, code, change):
    result = read(verifier, change(spoken.samples("long")), spoken.text("long"))
    assert [warning.code for warning in result.warnings] == ([code] if code else [])


@pytest.mark.parametrize(("name", "omitted"), [("red-barn", 1), ("the-old", 3)])
def test_the_phones_of_a_word_that_a_fluent_reader_leaves_out_are_wrong(verifier, name, omitted):
    word = read(verifier, spoken.samples(name), spoken.text(name)).words[omitted]
    assert word.verdict == "omitted"
    assert all(phone.p_wrong > 0.7 and phone.score < 30 for phone in word.phones)
