"""The whole of the encoder's training, from aligned recordings to the files of a pack."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from elocute.acoustic.neural import NeuralModel
from elocute.audio.frontend import FeatureConfig
from elocute.base.errors import ManifestError
from elocute.base.phones import PhoneSet
from elocute.corpus.utterance import Utterance
from elocute.learning.alignment import Aligner, Alignment, read_alignments
from elocute.learning.split import held_out
from elocute.session.pack import Pack
from elocute.training.neural.cache import AudioCache
from elocute.training.neural.examples import Batch, Examples, Source
from elocute.training.neural.export import export
from elocute.training.neural.loop import BATCH_FRAMES, Run, Schedule
from elocute.training.neural.network import Encoder, Shape
from elocute.training.neural.pretrained import adopt, load_whisper
from elocute.training.neural.recordings import Recording
from elocute.training.neural.restoration import restore
from elocute.training.neural.sequence import Priors
from elocute.training.neural.spoken_errors import speak_errors

FIRST_ROUND = Schedule(4400, decay_steps=2200)
# Its rate never falls. Weights that settle fit the training speakers so well that a mapping fitted on those
# does worse on new ones.
LATER_ROUND = Schedule(3500, decay_steps=1, rate=3.5e-4, batch_frames=6000, later=True, mean_steps=2100)
SPOKEN_SENTENCES = 600

_SHORT_WORDS = 3
_TYPICAL_BATCHES = 8
_PRIOR_BATCHES = 40


@dataclass(frozen=True, slots=True)
class Material:
    """What a run learns from and is checked on."""

    features: FeatureConfig
    phones: PhoneSet
    examples: Examples
    priors: Priors
    checks: dict[str, Batch]
    plain: Batch  # Training speech as it was recorded.


def train_encoder(
    utterances: Sequence[Utterance],
    alignments: Mapping[str, Alignment],
    noises: Sequence[Path],
    base: Path,
    work: Path,
    output: Path,
    seed: int = 0,
    steps: int | None = None,
    spoken_sentences: int = SPOKEN_SENTENCES,
) -> FeatureConfig:
    """Write the model's files into `output`, and return the features that it needs.

    `base` is the pack that made the alignments; if it is a network, this round starts from its weights.
    Speakers that `held_out` names are only checked on, and every one of `noises` is trained on. A run
    continues from whatever it finds in `work`.
    """
    torch.set_num_threads(1)  # More threads add in another order, and the run would not repeat.
    torch.set_flush_denormal(True)  # Vanishing attention weights would slow every product that they enter.
    aligner = Aligner(base)
    material = prepare(utterances, alignments, noises, aligner, work, seed, spoken_sentences)
    run = open_run(material, aligner.pack, work, seed)
    schedule = LATER_ROUND if _is_later(aligner) else FIRST_ROUND
    run.train(
        material.examples,
        schedule.lasting(steps or schedule.steps),
        material.phones,
        material.priors,
        material.checks,
    )
    export_run(run, material, output)
    return material.features


def prepare(
    utterances: Sequence[Utterance],
    alignments: Mapping[str, Alignment],
    noises: Sequence[Path],
    aligner: Aligner,
    work: Path,
    seed: int,
    spoken_sentences: int,
) -> Material:
    phones, cache = aligner.pack.phones, AudioCache(work / "audio")
    features = dataclasses.replace(aligner.pack.model.features, differences=False, log_mel=True)
    aside = held_out(utterances)
    recordings = [Recording.label(u, alignments[u.id], phones) for u in utterances if u.id in alignments]
    training = [r for r in recordings if r.utterance.speaker not in aside]
    if not training:
        raise ManifestError("no aligned speech is left to train on once speakers are set aside; add more")
    marked, short, read = _kinds(training)
    spoken = _spoken([r.utterance for r in training], aligner, cache, work, seed, spoken_sentences)
    shares = (0.17, 0.75, 0.04, 0.04) if _is_later(aligner) else (0.34, 0.52, 0.06, 0.08)
    sources = [
        Source(marked, share=shares[0], spliced=0.4, speeds=(0.86, 1.2)),
        Source(read, share=shares[1], spliced=0.45, speeds=(0.88, 1.28)),
        Source(short, share=shares[2], spliced=0.3, speeds=(0.88, 1.22)),
        Source(spoken, share=shares[3], spliced=0.0, speeds=(0.7, 1.16)),
    ]
    examples = Examples(sources, [cache.read(path) for path in noises], cache, features, phones, seed)

    def plain(some: Sequence[Recording], most: int) -> Batch:
        return Batch.join([Batch.hear(r.speech(cache), features) for r in some[:: -(-len(some) // most)]])

    unseen = _kinds([r for r in recordings if r.utterance.speaker in aside])
    checks = {
        name: plain(some, most)
        for name, some, most in zip(("marked", "short", "read"), unseen, (320, 100, 30), strict=True)
        if some
    }
    return Material(
        features,
        phones,
        examples,
        Priors.count(
            Batch.join([examples.batch(n, BATCH_FRAMES) for n in range(_PRIOR_BATCHES)]).labels, len(phones)
        ),
        checks,
        Batch.join([plain(some, 110) for some in (marked, read, short) if some]),
    )


def open_run(material: Material, base: Pack, work: Path, seed: int) -> Run:
    """The run in `work`, or a new one that starts from the network of `base`, or else from Whisper."""
    torch.manual_seed(seed)
    encoder = Encoder(Shape(material.features.mel.stop, len(material.phones)))
    checkpoint = work / "checkpoint.safetensors"
    if checkpoint.exists():
        return Run(encoder, checkpoint)
    if isinstance(base.model, NeuralModel):
        restore(encoder, base.model, base.folder)
    else:
        adopt(encoder, load_whisper(), torch.from_numpy(material.plain.features), material.features.mel)
    return Run(encoder, checkpoint)


def export_run(run: Run, material: Material, output: Path) -> None:
    typical = Batch.join([material.examples.batch(step, BATCH_FRAMES) for step in range(_TYPICAL_BATCHES)])
    export(run.average, typical, material.priors.state_counts, output)


def _is_later(aligner: Aligner) -> bool:
    return isinstance(aligner.pack.model, NeuralModel)


def _kinds(recordings: Sequence[Recording]) -> tuple[list[Recording], list[Recording], list[Recording]]:
    """Those that experts marked, those of a word or two, and the rest."""
    marked, short, read = kinds = list[Recording](), list[Recording](), list[Recording]()
    for recording in recordings:
        utterance = recording.utterance
        (
            marked if utterance.words else short if len(utterance.text.split()) <= _SHORT_WORDS else read
        ).append(recording)
    return kinds


def _spoken(
    texts: Sequence[Utterance], aligner: Aligner, cache: AudioCache, work: Path, seed: int, count: int
) -> list[Recording]:
    """Aligned synthetic speech of mispronounced parts of `texts`."""
    phones, language = aligner.pack.phones, aligner.pack.language
    sentences = [u.text for u in texts if len(u.text.split()) > _SHORT_WORDS] or [u.text for u in texts]
    utterances = speak_errors(sentences, language, work / "spoken", count, seed)
    path = work / f"spoken-{seed}-{count}.jsonl"
    if not path.exists():
        found = ((u.id, aligner.align(cache.read(u.audio), u.prompt)) for u in utterances)
        path.write_text("".join(a.to_line(name) for name, a in found if a), encoding="utf-8")
    alignments = read_alignments(path)
    return [Recording.label(u, alignments[u.id], phones) for u in utterances if u.id in alignments]
