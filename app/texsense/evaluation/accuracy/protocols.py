"""Chooses the splits of a benchmark, and says in words what they are."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from texsense.classifiers.examples import Example, TrainingSet
from texsense.classifiers.layouts import DTD, FMD, GTOS, KTH, SOIL
from texsense.classifiers.notes import HOW_TO_GIVE_SAMPLES
from texsense.classifiers.splits import Fold, make_folds, untested_classes
from texsense.errors import BadInput
from texsense.evaluation.accuracy.fixed_splits import given_splits, sample_splits, without_leaks
from texsense.evaluation.accuracy.options import DEFAULT_FOLDS, Options
from texsense.ratings.wording import counted, listed, quoted

# Protocols that draw folds: how many, how many of them are tested, and in what words.
_DRAWN = {
    "folds": (DEFAULT_FOLDS, None, "Stratified {count}-fold cross-validation"),
    FMD: (10, None, "Stratified {count}-fold cross-validation"),
    "fmd-halves": (2, 1, "Half of each class trains, and the other half is tested"),
    SOIL: (7, 1, "One part in {count} of each class is tested, and the rest trains"),
}
_PAPERS_REPEATS = {FMD: 10, "fmd-halves": 10}
_MORE_THAN_A_TEST_NEEDS = 20
_UNSEEN_LEAKS = {
    GTOS: "GTOS-Mobile's images are frames of videos, and only its own split keeps those apart.",
    SOIL: "Soil's augmented copies can't all be traced to their originals. Unless these are the "
    "originals alone, only a split made before the augmentation is free of leaks.",
}


class Round(NamedTuple):
    fold: Fold
    seed: int
    # The same for each repeat of one fixed split, which only fits again with another seed.
    split: int


@dataclass
class Plan:
    protocol: str
    description: str
    rounds: list[Round]
    notes: list[str] = field(default_factory=list)

    @property
    def most_trained(self) -> int:
        return max(len(each.fold.train) for each in self.rounds)


def make_plan(images: TrainingSet, examples: Sequence[Example], options: Options) -> Plan:
    """Rows are those of `examples`. Under no protocol is a unit on both sides of a split."""
    given = given_splits(examples, images.listed_splits)
    by_sample = sample_splits(examples)
    name: str = options.protocol
    if name == "auto":
        # One class's subfolder called test is no split of the whole.
        has_split = any(len({examples[row].label for row in fold.test}) > 1 for fold in given)
        name = _fitting_protocol(images.layout, options, has_split, len(by_sample))

    if name in _DRAWN and not (name == SOIL and given):
        plan = _drawn(name, examples, options, images.origin)
        if given:
            plan.notes.append("The images come with a split of their own, which was not used.")
        if images.layout in _UNSEEN_LEAKS:
            plan.notes.append(_UNSEEN_LEAKS[images.layout])
        if images.layout == DTD and not given:
            plan.notes.append("DTD's published splits need its labels/ folder beside images/.")
    elif name in (KTH, "samples"):
        words = f"Each of the {len(by_sample)} samples of every class is tested in turn"
        plan = _fixed(name, words, by_sample, examples, options)
    elif name == "kth-one-sample":
        words = f"Each of the {len(by_sample)} samples trains in turn, and the others are tested"
        plan = _fixed(name, words, [Fold(f.test, f.train) for f in by_sample], examples, options)
    else:
        which = f"{len(given)} splits" if len(given) > 1 else "split"
        words = f"The {which} that came with the images"
        plan = _fixed(name, words, given, examples, options)

    trained = [examples[row] for row in plan.rounds[0].fold.train]
    if not make_folds([each.label for each in trained], [each.unit for each in trained]):
        plan.notes.append(
            "Training sees one sample of each class, which leaves none to validate on. No grid "
            "was searched, and probabilities are not calibrated."
        )
    return plan


def most_folds(images: TrainingSet, examples: Sequence[Example]) -> int | None:
    """How many stratified folds the samples allow, or None where drawn folds would leak."""
    if images.layout in _UNSEEN_LEAKS:
        return None
    labels, units = [each.label for each in examples], [each.unit for each in examples]
    return len(make_folds(labels, units, _MORE_THAN_A_TEST_NEEDS))


def _fitting_protocol(layout: str | None, options: Options, given: bool, samples: int) -> str:
    if given and (options.folds is None or layout in _UNSEEN_LEAKS):
        return layout if layout in (DTD, GTOS, SOIL) else "given"
    if 0 < samples <= (options.folds or DEFAULT_FOLDS):
        return KTH if layout == KTH else "samples"
    return layout if layout in (FMD, SOIL) and options.folds is None else "folds"


def _drawn(name: str, examples: Sequence[Example], options: Options, origin: str) -> Plan:
    usual, tested, words = _DRAWN[name]
    wanted = (options.folds or usual) if tested is None else usual
    repeats = options.repeats or _PAPERS_REPEATS.get(options.protocol, 1)
    labels, units = [each.label for each in examples], [each.unit for each in examples]
    rounds: list[Round] = []
    for seed in range(options.seed, options.seed + repeats):
        folds = make_folds(labels, units, wanted, seed)
        for fold in folds[:tested]:
            rounds.append(Round(fold, seed, len(rounds)))
    plan = Plan(name, words.format(count=len(folds)) + _repeated(repeats), rounds)

    if untested := untested_classes(labels, folds):
        named = listed([quoted(label) for label in untested])
        if len(set(labels)) - len(untested) < 2:
            raise BadInput(
                f"There is only one sample of {named}, counting copies, a video's frames and the "
                "images of one subfolder as one. A test on the very sample that was trained on "
                "tells nothing.",
                field=origin,
                mend=HOW_TO_GIVE_SAMPLES,
            )
        plan.notes.append(f"With a single sample, {named} was trained on but never tested.")
    if len(folds) < wanted:
        plan.notes.append(f"There are samples enough for {len(folds)} folds, not {wanted}.")
    if name == FMD and repeats == 1:
        plan.notes.append(
            "Papers repeat FMD's folds 10 times, as the protocol 'fmd' does if named."
        )
    return plan


def _fixed(
    name: str, words: str, folds: list[Fold], examples: Sequence[Example], options: Options
) -> Plan:
    if not folds:
        needs = (
            "the same samples in every class, such as sample_a to sample_d"
            if name in (KTH, "samples", "kth-one-sample")
            else "train and test folders, a table's split column, or lists in labels/"
        )
        raise BadInput(
            f"The protocol {name!r} needs {needs}, and these images have none.",
            field="protocol",
            mend="Leave the protocol out, and one that fits is chosen.",
        )
    clean = [without_leaks(examples, fold) for fold in folds]
    repeats = options.repeats or 1
    rounds = [
        Round(fold, options.seed + repeat, split)
        for repeat in range(repeats)
        for split, fold in enumerate(clean)
    ]
    plan = Plan(name, words + _repeated(repeats), rounds)
    if dropped := max(len(a.train) - len(b.train) for a, b in zip(folds, clean, strict=True)):
        plan.notes.append(
            f"Up to {counted(dropped, 'training image')} of a split showed a tested sample or "
            "copied a test image, and took no part."
        )
    if untested := untested_classes([example.label for example in examples], folds):
        plan.notes.append(f"No image of {listed([quoted(each) for each in untested])} is tested.")
    if options.folds not in (None, len(folds)):
        made = counted(len(folds), "split")
        plan.notes.append(f"These images make {made} without leaks, not {options.folds} folds.")
    return plan


def _repeated(repeats: int) -> str:
    return f", repeated {repeats} times." if repeats > 1 else "."
