"""Estimates for an image that isn't in the library, made as a texture's are."""

import numpy as np
from pydantic import BaseModel

from texsense.errors import Unavailable
from texsense.estimates.backbone import Backbone
from texsense.estimates.bases import as_table, prior_columns
from texsense.estimates.predictor import join_features
from texsense.estimates.records import get_predictor, get_record
from texsense.estimates.stored import DECIMALS, sources_of
from texsense.features.measures import MEASURED_SIDE
from texsense.ratings.attributes import HIGHEST, LOWEST, list_attributes
from texsense.ratings.groups import get_group
from texsense.runtime.library import Library
from texsense.vision.decoding import decode
from texsense.vision.measures import measure


class ImageEstimates(BaseModel):
    group: str
    values: dict[str, float]
    # 80% intervals, for the attributes that ratings have checked.
    intervals: dict[str, tuple[float, float]]


def estimate_image(library: Library, content: bytes, group_name: str) -> ImageEstimates:
    with library.database.read() as connection:
        group = get_group(connection, group_name)
        keys = [attribute.key for attribute in list_attributes(connection)]
        layers = [
            (get_record(connection, source), predictor)
            for source in sources_of(group)
            if (predictor := get_predictor(connection, source))
        ]
    measures = measure(decode(content, min_side=MEASURED_SIDE).image)[None]
    embedded = None
    if descriptors := {record.descriptor for record, _ in layers if record.descriptor}:
        backbone = Backbone(library)
        if descriptors != {backbone.key}:
            raise Unavailable(
                "These estimates were learned with a backbone that isn't at hand.",
                field="group",
                mend="Run `texsense estimates refit`, then try again.",
            )
        embedded = backbone.of_file(content)[None]

    columns = prior_columns(measures)
    margins: dict[str, float] = {}
    for record, predictor in layers:
        attributes = record.card.attributes
        features = join_features(measures, embedded if record.descriptor else None)
        values, widths = predictor.predict(features, as_table(columns, attributes, 1))
        columns.update(zip(attributes, values.T, strict=True))
        margins.update(zip(attributes, widths[0], strict=True))
    found = {key: round(float(columns[key][0]), DECIMALS) for key in keys if key in columns}
    intervals = {
        key: tuple(
            np.clip(value + margins[key] * np.array([-1, 1]), LOWEST, HIGHEST).round(DECIMALS)
        )
        for key, value in found.items()
        if key in margins
    }
    return ImageEstimates(group=group.key, values=found, intervals=intervals)
