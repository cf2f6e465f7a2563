"""What a card says about data that is too thin to trust."""

from collections import Counter
from collections.abc import Collection, Mapping

from texsense.classifiers.cards import Validation
from texsense.classifiers.examples import Example
from texsense.classifiers.samples import kth_sample
from texsense.ratings.wording import counted

_FEW_IMAGES = 5
_FEW_HELD_OUT = 50
_CLASSES_SHOWN = 10
_TOO_GOOD = 0.99

HOW_TO_GIVE_SAMPLES = (
    "Give each class two samples or more, each in a subfolder or named in a table's sample "
    "column. Images of separate things need no subfolder."
)


def notes_on(
    labels_found: set[str], counts: Mapping[str, int], validation: Validation | None, *, grid: bool
) -> list[str]:
    notes = []
    if lost := sorted(labels_found - counts.keys()):
        notes.append(f"No usable image was left for {_listed(lost)}, so it never answers that.")
    if small := [label for label, count in counts.items() if count < _FEW_IMAGES]:
        notes.append(
            f"Fewer than {_FEW_IMAGES} images for {_listed(small)}: expect mistakes there."
        )
    if validation is None:
        notes.append(
            "Each class is a single image or sample, so none could be held out. The accuracy is "
            "unknown, probabilities are not calibrated, and no image is flagged as unfamiliar. "
            + HOW_TO_GIVE_SAMPLES
        )
        return notes
    if untested := [label for label in counts if label not in validation.by_class]:
        notes.append(
            f"The accuracy leaves out {_listed(untested)}: too few images or samples to hold out."
        )
    if grid:
        notes.append(
            "The grid was searched on the same folds. The accuracy is not the winner's own: each "
            "fold counts under the settings that did best on the other folds."
        )
    if validation.images < _FEW_HELD_OUT:
        notes.append(
            f"The accuracy and the probabilities rest on {validation.images} held-out images, "
            "so take them as rough."
        )
    return notes


def notes_on_samples(examples: Collection[Example], accuracy: float) -> list[str]:
    """What was taken for a sample decides an accuracy, so a user must be able to check it."""
    sizes = Counter(example.sample for example in examples if example.sample)
    if shared := {sample: size for sample, size in sizes.items() if size > 1}:
        return [
            f"{counted(sum(shared.values()), 'image')} count as "
            f"{counted(len(shared), 'physical sample')}, such as {_named(min(shared), examples)}. "
            "Each stays on one side of every split."
        ]
    if accuracy >= _TOO_GOOD and len(examples) >= _FEW_HELD_OUT and not sizes:
        return [
            "A score this high often means that several images show one physical sample. If "
            "they do, give each sample a subfolder within its class, and run this again."
        ]
    return []


def _named(sample: str, examples: Collection[Example]) -> str:
    """KTH-TIPS2's samples go by numbers from their file names, which mean nothing to a user."""
    file = min(example.file for example in examples if example.sample == sample)
    if kth_sample(file) != sample:
        return repr(sample)
    folder = file.rpartition("/")[0]
    within = {each.sample for each in examples if each.file.rpartition("/")[0] == folder}
    return repr(folder) if folder and within == {sample} else f"the one in {file!r}"


def _listed(labels: list[str]) -> str:
    shown = ", ".join(map(repr, labels[:_CLASSES_SHOWN]))
    more = len(labels) - _CLASSES_SHOWN
    return f"{shown} and {more} more" if more > 0 else shown
