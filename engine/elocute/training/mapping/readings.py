"""The networks that see a whole reading: its omitted words, its scores, and whether it is of the prompt."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from elocute.corpus.utterance import WRONG_BELOW
from elocute.scoring.assessment import Assessment
from elocute.scoring.judge import Judge
from elocute.scoring.mapping import Mapping, Strictness
from elocute.scoring.summary import Record
from elocute.session.pack import Pack
from elocute.training.mapping.fit import Row, fit_rows
from elocute.training.mapping.trials import Kind, Trial

ASSUMED_WEIGHT = 0.03  # Of marks that nobody gave: enough to say what fluent reading scores, and no more.

_SENTENCE_MARKS = ("accuracy", "fluency", "prosodic", "total")
_FLUENT_MARK = 0.97
_SEEN_WEIGHT, _DEGRADED_WEIGHT = 0.3, 0.4
_MATCH_WEIGHTS = {
    Kind.TRUE: 1.0,
    Kind.ALTERED: 0.15,
    Kind.PART: 0.7,
    Kind.STRAY: 0.3,
    Kind.OTHER: 1.0,
    Kind.NOISE: 3.0,
    Kind.BABBLE: 0.3,  # With more, young children would be taken for it.
}
# The trials hold far more real omissions than readers make.
_OMISSION_WEIGHTS = {Kind.STRAY: 0.02, Kind.PART: 0.004, Kind.OTHER: 0.001, Kind.NOISE: 0.01}


def fit_readings(
    trials: Sequence[Trial], pack: Pack, draft: Mapping, limits: Strictness, seed: int
) -> Mapping:
    judge = Judge(pack.phones, pack.word_counts, draft, limits)
    omissions, sentences, matches = list[Row](), list[Row](), list[Row]()
    for trial in trials:
        assessment = Assessment(trial.hearing.network.words, judge, draft)
        for evidence in trial.hearing.evidence:
            assessment.add(evidence)
        if (record := assessment.record).read:
            assessment.omit_until(record.words, trial.hearing.speech_frames)
            omissions += _omission_rows(trial, assessment)
            sentences += _sentence_rows(trial, record)
            matches.append(_match_row(trial, record))
    return replace(
        draft,
        omission=fit_rows(omissions, (6,), seed, decay=1.0) if omissions else draft.omission,
        sentence=fit_rows(sentences, (12,), seed, decay=1.0),
        match=fit_rows(matches, (32,), seed, decay=0.03, epochs=60),
    )


def _omission_rows(trial: Trial, assessment: Assessment) -> Iterator[Row]:
    utterance = trial.utterance
    for index in assessment.gaps.keys() - assessment.record.read.keys():
        if trial.kind is Kind.TRUE and utterance.words:
            marks = utterance.words[index].phone_scores
            targets = [fmean(mark < WRONG_BELOW for mark in marks), fmean(marks) / 2]
            yield Row(
                assessment.gaps[index],
                targets,
                _DEGRADED_WEIGHT if trial.degraded else 1.0,
                utterance.speaker,
            )
        elif trial.kind in _OMISSION_WEIGHTS and (trial.kind is Kind.OTHER or trial.said.get(index) == []):
            yield Row(assessment.gaps[index], [1, 0], _OMISSION_WEIGHTS[trial.kind], utterance.speaker)


def _sentence_rows(trial: Trial, record: Record) -> Iterator[Row]:
    utterance = trial.utterance
    if trial.kind is Kind.TRUE and all(utterance.fields.get(name) for name in _SENTENCE_MARKS):
        given = [fmean(utterance.fields[name]) / 10 for name in _SENTENCE_MARKS]
        weight = _DEGRADED_WEIGHT if trial.degraded else _SEEN_WEIGHT if trial.seen else 1.0
        yield Row(record.sentence_row(), given, weight, utterance.speaker)
    elif trial.kind is Kind.TRUE or (trial.kind is Kind.ALTERED and not utterance.words):
        marks = [mark / 2 for word in utterance.words for mark in word.phone_scores]
        accuracy = fmean(marks) if marks else _FLUENT_MARK - 0.6 * len(trial.alterations) / record.words
        assumed = [accuracy, _FLUENT_MARK, _FLUENT_MARK, accuracy]
        yield Row(record.sentence_row(), assumed, ASSUMED_WEIGHT, utterance.speaker)


def _match_row(trial: Trial, record: Record) -> Row:
    genuine = trial.kind not in (Kind.OTHER, Kind.NOISE, Kind.BABBLE)
    weight = _MATCH_WEIGHTS[trial.kind] * (_SEEN_WEIGHT if trial.seen else 1)
    return Row(record.match_row(trial.hearing.speech_frames), [genuine], weight, trial.utterance.speaker)
