"""What a card says about data that is too thin to trust."""

from collections.abc import Mapping

from texsense.classifiers.cards import Validation

_FEW_IMAGES = 5
_FEW_HELD_OUT = 50
_CLASSES_SHOWN = 10


def notes_on(
    labels_found: set[str], counts: Mapping[str, int], validation: Validation | None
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
            "unknown, probabilities are not calibrated, and no image is flagged as unfamiliar."
        )
        return notes
    if untested := [label for label in counts if label not in validation.by_class]:
        notes.append(
            f"The accuracy leaves out {_listed(untested)}: too few images or samples to hold out."
        )
    if validation.images < _FEW_HELD_OUT:
        notes.append(
            f"The accuracy and the probabilities rest on {validation.images} held-out images, "
            "so take them as rough."
        )
    return notes


def _listed(labels: list[str]) -> str:
    shown = ", ".join(map(repr, labels[:_CLASSES_SHOWN]))
    more = len(labels) - _CLASSES_SHOWN
    return f"{shown} and {more} more" if more > 0 else shown
