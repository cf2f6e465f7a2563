"""A small rated library, and ways to evaluate it."""

import csv
import io

import numpy as np

from tests.ratings.samples import add_images, load
from tests.support import InlineJob
from texsense.evaluation.retrieval.options import Options
from texsense.workflows.evaluating import evaluation_request, run_evaluation

NAMES = [f"t{number:02}.png" for number in range(12)]
ATTRIBUTES = ["contrast", "regularity", "roughness"]


def answers(raters=4, seed=0):
    """By rater, texture and attribute, from 1 to 6."""
    random = np.random.default_rng(seed)
    truth = random.uniform(1, 6, (len(NAMES), len(ATTRIBUTES)))
    return (truth + random.normal(0, 0.7, (raters, *truth.shape))).round().clip(1, 6)


def ratings_table(values, group="art", names=NAMES):
    rows = [
        f"{group},r{rater},{name},{','.join(f'{value:g}' for value in row)}"
        for rater, own in enumerate(values)
        for name, row in zip(names, own, strict=True)
    ]
    return "\n".join([f"group,rater,image,{','.join(ATTRIBUTES)}", *rows])


def rated_library(library, folder, values=None):
    add_images(library, folder, NAMES)
    load(library, ratings_table(answers() if values is None else values), scale="1-6")
    return library


def evaluate(library, job=None, **options):
    small = {"group": "art", "methods": [], "splits": 2, "stimulus_size": 64}
    request = evaluation_request(library, Options(**small | options))
    return run_evaluation(library, job or InlineJob(), **request.params)


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()
