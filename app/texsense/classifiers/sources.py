"""Labelled images from a folder, a zip, a table or a collection."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from texsense.catalog.browse import list_textures
from texsense.catalog.files import digest_of, read_main_file
from texsense.catalog.labels import label_for
from texsense.catalog.origins import Origin
from texsense.catalog.pbr import MAIN, group_files
from texsense.catalog.scan import Entry, Source, open_source
from texsense.classifiers import layouts
from texsense.classifiers.examples import Example, TrainingSet, listed_name
from texsense.classifiers.layouts import Layout, Split, find_layout, split_named
from texsense.classifiers.manifests import is_table, read_manifest
from texsense.classifiers.pace import Progress
from texsense.classifiers.samples import kth_sample, samples_in
from texsense.classifiers.units import assign_units
from texsense.errors import TexsenseError
from texsense.features.extraction import Reader
from texsense.ratings.wording import counted, listed
from texsense.runtime.library import Library

_SPLIT_LIST = re.compile(r"(?:.*/)?labels/(train|val|validate|test)(\d+)\.txt")


@contextmanager
def open_examples(
    library: Library,
    on_progress: Progress,
    *,
    path: str | None = None,
    collection: str = "",
    label_depth: int = 1,
) -> Iterator[TrainingSet]:
    """Every example has its unit, and can be read until the context ends."""
    with ExitStack() as stack:
        if path is None:
            images = _from_collection(library, collection)
        elif is_table(Path(path)):
            images = _from_table(Path(path), on_progress)
        else:
            folder = Path(path)
            source = stack.enter_context(open_source(folder, leave_out=library.settings.data_dir))
            images = _from_source(source, label_depth, on_progress)
            images.listed_splits = _listed_splits([*source.entries, *_lists_beside(folder)])
        images.layout = layouts.known_data_set(images.labels_found)
        assign_units(library.database, images, partial(on_progress, "Looking for duplicates"))
        yield images


def _from_source(source: Source, label_depth: int, on_progress: Progress) -> TrainingSet:
    """A PBR material counts once, by its colour map."""
    entries = {entry.path: entry for entry in source.entries}
    layout = find_layout(entries)
    depth = max(label_depth, layout.depth)
    mend = "Put each class's images in a subfolder named after it."
    if any(path.count("/") > depth for path in entries):
        mend += f" If the class folders lie one level deeper, add --label-depth {depth + 1}."
    images = TrainingSet("path", mend, skipped=list(source.skipped))
    readers = {
        path: entries[path].read_image
        for group in group_files(_within(layout, entries, images))
        for path, role in group["files"].items()
        if role == MAIN
    }
    digests = _digests(readers, images, on_progress)
    labels = {}
    for path in digests:
        if path.count("/") >= layout.depth and (label := label_for(path, depth)):
            labels[path] = label
        else:
            images.skip(path, "It is in no class's subfolder, so it has no label.")
    images.add_distinct(_examples(labels, digests, readers))
    return images


def _from_table(table: Path, on_progress: Progress) -> TrainingSet:
    images = TrainingSet("path", "Give each row a label, and use at least two labels.")
    rows = read_manifest(table)
    for row in rows:
        if not row.label:
            images.skip(row.file, "It has no label.")
    rows = [row for row in rows if row.label]
    readers = {row.file: _entry(row.file, row.location).read_image for row in rows}
    digests = _digests(readers, images, on_progress)
    by_folder = samples_in({row.file: row.label for row in rows})
    has_splits = any(row.split for row in rows)
    if 0 < (unnamed := sum(not row.sample for row in rows)) < len(rows):
        images.notes.append(f"The table gives no sample for {counted(unnamed, 'image')}.")
    images.add_distinct(
        Example(
            row.file,
            row.label,
            digests[row.file],
            readers[row.file],
            sample=kth_sample(row.file) or row.sample or by_folder[row.file],
            split=row.split if has_splits else layouts.split_in(row.file, row.label),
        )
        # In a folder's order, so that sorting the table changes nothing.
        for row in sorted(rows, key=lambda row: row.file)
        if row.file in digests
    )
    return images


def _from_collection(library: Library, collection: str) -> TrainingSet:
    images = TrainingSet(
        "collection", "Label its textures, or import a folder with a subfolder for each class."
    )
    textures = {each.name: each for each in list_textures(library, collection=collection)[1]}
    layout = find_layout(textures)
    labels = {}
    # In a folder's order, so that the folder and its collection give the same model.
    for name in sorted(_within(layout, textures, images)):
        label = textures[name].label
        if label and label == label_for(name, 1):  # which may be train or images, and no class
            label = label_for(name, layout.depth) if name.count("/") >= layout.depth else None
        if label:
            labels[name] = label
        else:
            images.skip(name, "It has no label.")
    readers = {name: partial(read_main_file, library, textures[name].id) for name in labels}
    digests = {name: textures[name].digest for name in labels}
    images.add_distinct(_examples(labels, digests, readers))
    return images


def _within(layout: Layout, paths: Iterable[str], images: TrainingSet) -> list[str]:
    inside, outside = [], 0
    for path in paths:
        if path.startswith(layout.roots):
            inside.append(path)
        else:
            outside += 1
    if outside:
        where = listed(layout.roots)
        images.notes.append(f"Left out {counted(outside, 'file')} outside {where}.")
    return inside


def _digests(
    readers: Mapping[str, Reader], images: TrainingSet, on_progress: Progress
) -> dict[str, str]:
    digests = {}
    for done, (file, read) in enumerate(readers.items()):
        on_progress("Reading files", done, len(readers))
        try:
            digests[file] = digest_of(read())
        except TexsenseError as error:
            images.skip(file, error.cause)
    return digests


def _examples(
    labels: Mapping[str, str], digests: Mapping[str, str], readers: Mapping[str, Reader]
) -> Iterator[Example]:
    samples = samples_in(labels)
    for file, label in labels.items():
        split = layouts.split_in(file, label)
        yield Example(file, label, digests[file], readers[file], samples[file], split)


def _entry(name: str, file: Path) -> Entry:
    return Entry(name, file.stat().st_size, 0, Origin(str(file)))


def _lists_beside(folder: Path) -> list[Entry]:
    """For those who name DTD's images/ rather than the folder above it."""
    files = folder.parent.glob("labels/*.txt") if folder.name == "images" else ()
    return [_entry(f"labels/{file.name}", file) for file in files]


def _listed_splits(entries: list[Entry]) -> list[dict[str, Split]]:
    """DTD's labels/train1.txt to labels/test10.txt."""
    splits: dict[int, dict[str, Split]] = defaultdict(dict)
    for entry in entries:
        if (named := _SPLIT_LIST.fullmatch(entry.path)) and (split := split_named(named[1])):
            with entry.open() as file:
                lines = file.read().decode("utf-8-sig", "replace").splitlines()
            names = (listed_name(line.strip()) for line in lines if "/" in line)
            splits[int(named[2])] |= dict.fromkeys(names, split)
    return [marks for _, marks in sorted(splits.items()) if marks]
