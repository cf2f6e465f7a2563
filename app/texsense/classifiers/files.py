"""Classifies files, folders and zips in this process, through the feature cache."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from texsense.catalog.files import digest_of
from texsense.catalog.scan import is_zip, open_source
from texsense.classifiers.answers import Outcome
from texsense.classifiers.cards import Model
from texsense.classifiers.classifier import Classifier
from texsense.classifiers.described import joined
from texsense.errors import BadInput, TexsenseError
from texsense.features.describing import features_of
from texsense.features.extraction import Reader
from texsense.runtime.library import Library


def classify_paths(
    library: Library,
    model: Model,
    paths: Sequence[Path],
    on_progress: Callable[[str, int, int | None], None],
) -> list[tuple[str, Outcome]]:
    """Each file with its outcome, in the order of `paths` and by name within a folder."""
    classifier = Classifier(library, model)
    classifier.check_weights()
    listed: list[tuple[str, str | TexsenseError]] = []  # each file's digest, if it can be read
    readers: dict[str, Reader] = {}
    with ExitStack() as sources:
        for path in paths:
            for file, read in _files(path, sources, library.settings.data_dir):
                on_progress("Reading files", len(listed), None)
                try:
                    digest = digest_of(read())
                except TexsenseError as error:
                    listed.append((file, error))
                else:
                    readers[digest] = read
                    listed.append((file, digest))
        outcomes = dict(classify_readers(classifier, readers, partial(on_progress, "Classifying")))
    return [(file, outcomes[key] if isinstance(key, str) else key) for file, key in listed]


def classify_readers(
    classifier: Classifier, readers: Mapping[str, Reader], on_progress: Callable[[int, int], None]
) -> Iterator[tuple[str, Outcome]]:
    """Each digest with its outcome, in any order. Call `check_weights` first."""
    *earlier, last = (
        features_of(
            classifier.library, part, readers, weights=classifier.weights, on_progress=on_progress
        )
        for part in classifier.card.method.descriptors
    )
    kept = list(map(dict, earlier))
    for digest, row in last:
        [whole] = joined([*([rows.pop(digest)] for rows in kept), [row]])
        yield digest, classifier.outcome(whole)


def _files(path: Path, sources: ExitStack, leave_out: Path) -> list[tuple[str, Reader]]:
    """What can't be listed gets a reader that says why, so it too fails alone."""
    try:
        source = sources.enter_context(open_source(path, leave_out=leave_out))
    except TexsenseError as error:
        return [(str(path), partial(_fail, error))]
    folder = path if path.is_dir() or is_zip(path) else path.parent
    files: dict[str, Reader] = {entry.path: entry.read_image for entry in source.entries}
    for each in source.skipped:
        files.setdefault(each["file"], partial(_fail, BadInput(each["reason"], field="file")))
    if not files:
        return [(str(path), partial(_fail, BadInput("It holds no files.", field="path")))]
    return [(str(folder / name), files[name]) for name in sorted(files)]


def _fail(error: TexsenseError) -> bytes:
    raise error
