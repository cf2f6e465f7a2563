"""The labelled images to train on, and why each of the others is left out."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from texsense.catalog.scan import Skipped
from texsense.classifiers.layouts import Split
from texsense.errors import BadInput
from texsense.features.extraction import Reader
from texsense.ratings.wording import counted

_REASONS_SHOWN = 3


@dataclass(frozen=True)
class Example:
    file: str
    label: str
    digest: str
    read: Reader
    # The physical sample that it shows, where folders, file names or a table tell.
    sample: str | None = None
    split: Split | None = None
    # Images with one unit are of one sample, or copies of each other: no split may part them.
    unit: str = ""


def listed_name(path: str) -> str:
    """CLASS/NAME with no extension, as lists of splits are matched to files."""
    return "/".join(path.split("/")[-2:]).rpartition(".")[0]


@dataclass
class TrainingSet:
    # The parameter to blame, and how to get more classes, when there are too few.
    origin: str
    how_to_label: str
    examples: dict[str, Example] = field(default_factory=dict)  # by digest
    skipped: list[Skipped] = field(default_factory=list)
    # The labels of files that were found, even if none of them proves usable.
    labels_found: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    # The published data set that it is, going by its classes.
    layout: str | None = None
    # Splits that come as lists of files, each by `listed_name`.
    listed_splits: list[dict[str, Split]] = field(default_factory=list)
    # Each digest with each sample that it was found in, counting the copies that were left out.
    sampled: list[tuple[str, str]] = field(default_factory=list)

    def skip(self, file: str, reason: str) -> None:
        self.skipped.append({"file": file, "reason": reason})

    def add_distinct(self, examples: Iterable[Example]) -> None:
        """Copies count once. Copies under different labels can't all be right, so none counts."""
        copies: dict[str, list[Example]] = defaultdict(list)
        for example in examples:
            copies[example.digest].append(example)
            self.labels_found.add(example.label)
        for digest, same in copies.items():
            # Of a copy in training and one in a test set, the test set keeps its own.
            first, *others = sorted(same, key=lambda example: example.split != "test")
            rival = next((other for other in others if other.label != first.label), None)
            if rival is None:
                self.examples[digest] = first
                self.sampled += ((digest, each.sample) for each in same if each.sample)
                for other in others:
                    self.skip(other.file, f"It is a copy of {first.file}, which counts once.")
                continue
            for copy in (first, *others):
                twin = rival if copy.label == first.label else first
                self.skip(copy.file, f"The same image has another label as {twin.file}.")

    def leave_out_test(self) -> None:
        """For training, so that the model can still be judged on the user's own test set."""
        kept = {digest: each for digest, each in self.examples.items() if each.split != "test"}
        if kept and len(kept) < len(self.examples):
            held = counted(len(self.examples) - len(kept), "image")
            self.notes.append(f"Left out {held} marked as the test set.")
            self.examples = kept

    def require_two_classes(self) -> None:
        classes = {example.label for example in self.examples.values()}
        if len(classes) >= 2:
            return
        found = f"every usable image is {classes.pop()!r}" if classes else "no image is usable"
        cause = f"Training needs at least two classes, and {found}."
        if self.skipped:
            files = {each["reason"]: each["file"] for each in self.skipped}
            shown = [f"{file}: {reason}" for reason, file in files.items()][:_REASONS_SHOWN]
            cause += f" {len(self.skipped)} left out, such as {' '.join(shown)}"
        raise BadInput(cause, field=self.origin, mend=self.how_to_label)
