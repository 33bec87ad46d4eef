from dataclasses import replace

import numpy as np
import pytest

import spoken
from elocute import AudioError, LexiconError, OptionError, Profile, ProfileError, ResultEvent, RuleError
from elocute.base.events import FLAGGED
from outcomes import events_of, failures, joined, read, room, verdicts

LONG, TEXT = spoken.samples("long"), spoken.text("long")
GOAT = TEXT.replace("small boat", "small [boat](/SH UW1 T/)")
DIALECT = "SH -> B 50%\nUW -> OW 50%"


def identity_profile(verifier):
    size = verifier.pack.model.transform_size
    return Profile(
        verifier.pack.identity,
        np.eye(size + 1, size, dtype=np.float32),
        np.ones(len(verifier.pack.phones), np.float32),
    )


def test_a_change_passes_as_an_accent_and_is_flagged_as_a_rule(either):
    assert 10 in failures(read(either, LONG, GOAT, rules=DIALECT))
    word = read(either, LONG, GOAT, accents=["american", DIALECT]).words[10]
    assert [phone.phone for phone in word.phones] == ["SH", "UW", "T"]
    assert word.verdict in ("correct", "unsure")


def test_rules_read_the_same_from_a_file_and_as_text(either, tmp_path):
    (path := tmp_path / "mine.rules").write_text(DIALECT, encoding="utf-8-sig")
    assert read(either, LONG, GOAT, accents=path) == read(either, LONG, GOAT, accents=DIALECT)


def test_a_stricter_step_flags_all_that_a_more_lenient_one_does(either):
    text = "The chilled run ran dawn the hell and fund a smell but beside the liver"
    lenient, normal, strict = (
        {
            (word.index, place)
            for word in read(either, LONG, text, strictness=step).words
            for place, phone in enumerate(word.phones)
            if phone.verdict in FLAGGED
        }
        for step in ("lenient", "normal", "strict")
    )
    assert lenient and lenient <= normal <= strict


def test_a_lexicon_replaces_the_packs_pronunciation(either, tmp_path):
    (path := tmp_path / "mine.txt").write_text("zorblat G EY1 T\n", encoding="utf-8")
    for lexicon in {"Zorblat": "G EY1 T"}, path:
        word = read(either, spoken.samples("gate"), "open the Zorblat", lexicon=lexicon).words[2]
        assert [phone.phone for phone in word.phones] == ["G", "EY", "T"]


def test_letters_are_reported_only_when_asked_for(either):
    spelled, plain = (
        read(either, spoken.samples("think"), spoken.text("think"), letters=on) for on in (True, None)
    )
    assert ["think"[slice(*phone.letters)] for phone in spelled.words[1].phones] == ["th", "i", "n", "k"]
    assert "letters" not in plain.words[1].phones[0].to_dict()


def test_a_profiles_odds_move_p_wrong_of_their_own_phone_and_no_verdict(either):
    profile, plain = identity_profile(either), read(either, LONG, TEXT)
    profile.odds[either.pack.phones.ids["IH"]] = 20
    moved = read(either, LONG, TEXT, profile=profile)
    assert verdicts(moved) == verdicts(plain)
    phones = ([phone for word in result.words for phone in word.phones] for result in (plain, moved))
    assert {a.phone for a, b in zip(*phones, strict=True) if b.p_wrong > a.p_wrong + 2e-4} == {"IH"}


def test_a_profile_acts_on_its_own_session_only(either, tmp_path):
    profile, plain = identity_profile(either), read(either, LONG, TEXT)
    profile.save(tmp_path / "profile.json")
    for given in profile, profile.to_dict(), tmp_path / "profile.json":
        assert verdicts(read(either, LONG, TEXT, profile=given)) == verdicts(plain)
    assert verdicts(
        read(either, LONG, TEXT, profile=replace(profile, transform=-profile.transform))
    ) != verdicts(plain)
    assert read(either, LONG, TEXT) == plain


@pytest.mark.parametrize("seconds", [0.5, 2])
def test_the_result_comes_after_the_silence_that_was_asked_for(either, seconds):
    session = either.start("open the gate", end_silence=seconds)
    chunks = np.array_split(joined("gate", room(4)), 270)
    result = next(
        event for chunk in chunks for event in session.feed(chunk) if isinstance(event, ResultEvent)
    )
    assert seconds - 0.1 <= session.seconds - result.words[-1].end < seconds + 0.5


def test_without_end_silence_a_later_attempt_still_counts(either):
    samples = joined("gate", room(3), "gate")
    attempts = [
        events_of(either, samples, "open the gate", end_silence=s)[-1].words[2].attempt for s in (1, None)
    ]
    assert attempts == [1, 2]


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"strictnes": "strict"}, OptionError, "strictnes'.*strictness"),
        ({"strictness": "harsh"}, OptionError, "harsh.*lenient"),
        ({"strictness": ["strict"]}, OptionError, "strictness"),
        ({"accents": "martian"}, OptionError, "martian.*american"),
        ({"accents": [["american"]]}, OptionError, "accents"),
        ({"accents": ["american"] * 17}, OptionError, "up to 16"),
        ({"accents": "a" * 5000}, OptionError, "accents"),
        ({"accents": "a\0b.rules"}, RuleError, "cannot read"),
        ({"rules": 7}, OptionError, "rules"),
        ({"rules": "TH -> QQ"}, RuleError, "line 1.*QQ"),
        ({"rules": "absent.rules"}, RuleError, "absent.rules"),
        ({"end_silence": -1}, OptionError, "end_silence"),
        ({"end_silence": float("nan")}, OptionError, "end_silence"),
        ({"end_silence": "1"}, OptionError, "end_silence"),
        ({"end_silence": True}, OptionError, "end_silence"),
        ({"letters": "yes"}, OptionError, "letters"),
        ({"lexicon": {"go": "QQ"}}, LexiconError, "QQ"),
        ({"lexicon": {"go": 7}}, LexiconError, "lexicon"),
        ({"profile": "absent.json"}, ProfileError, "absent.json"),
        ({"profile": {"format": 1}}, ProfileError, "transform"),
        ({"profile": {"format": 2, "model": "", "transform": [[0]], "odds": [1]}}, ProfileError, "format 2"),
        (
            {"profile": {"format": 1, "model": "", "transform": [[0], []], "odds": [1]}},
            ProfileError,
            "table of numbers",
        ),
        (
            {"profile": {"format": 1, "model": "", "transform": [[float("nan")]], "odds": [1]}},
            ProfileError,
            "table of numbers",
        ),
        ({"profile": {"format": 1, "model": "", "transform": [[0]], "odds": [0]}}, ProfileError, "odds"),
        (
            {"profile": {"format": 1, "model": "other", "transform": [[0]], "odds": [1]}},
            ProfileError,
            "model other",
        ),
        ({"sample_rate": 4000}, AudioError, "4000"),
        ({"format": "mp3"}, AudioError, "s16le"),
    ],
    ids=lambda value: str(value)[:40] if isinstance(value, dict) else "",
)
def test_a_bad_option_gets_one_line_that_names_it(verifier, options, error, cause):
    with pytest.raises(error, match=cause) as raised:
        verifier.start("go", **options)
    assert "\n" not in str(raised.value) and len(str(raised.value)) < 300


def test_a_strangers_options_cannot_name_files(verifier, tmp_path):
    (tmp_path / "a.rules").write_text("TH -> S", encoding="utf-8")
    (tmp_path / "words.txt").write_text("go G OW1", encoding="utf-8")
    identity_profile(verifier).save(tmp_path / "profile.json")
    files = {"accents": "a.rules", "rules": "a.rules", "lexicon": "words.txt", "profile": "profile.json"}
    for option, name in files.items():
        verifier.start("go", **{option: str(tmp_path / name)})
        with pytest.raises((OptionError, LexiconError, ProfileError)):
            verifier.start("go", files=False, **{option: str(tmp_path / name)})
