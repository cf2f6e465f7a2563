"""All measures of an image as one vector."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from texsense.vision.measures import structure
from texsense.vision.measures.elements import speck_share, tamura_coarseness
from texsense.vision.measures.planes import grey_square, halve, without_shading
from texsense.vision.measures.relief import bold_measures, relief_measures
from texsense.vision.measures.repetition import repetition_measures
from texsense.vision.measures.spectrum import spectrum_measures
from texsense.vision.measures.tone import colour_measures, tone_measures

# Raise it whenever a measure's value changes, so that stored vectors are computed again.
MEASURES_VERSION = 2

MEASURE_NAMES: tuple[str, ...] = (
    *("lightness", "deviation", "tamura_contrast", "skewness", "kurtosis"),
    *("chroma", "colour_spread", "warmth", "colour_pattern"),
    *("band_3", "band_6", "band_12", "band_24", "band_48", "band_96"),
    *("wavelength", "bandwidth", "tamura_coarseness"),
    *("spectral_peaks", "spectral_entropy", "main_direction", "angle_concentration"),
    *("repeat_fine", "repeat_medium", "repeat_coarse", "repeat_edges", "repeat_best"),
    *("disorder", "long_range_order", "oriented_strength"),
    *("local_coherence_fine", "local_coherence_medium", "local_coherence_coarse"),
    *("global_coherence_fine", "global_coherence_medium", "global_coherence_coarse"),
    *("grain_fine", "grain_medium", "grain_coarse", "specks_fine", "specks_medium"),
    *("edge_strength", "edge_cover", "edge_spread", "crossings"),
    *("tone_variation", "detail_variation", "scale_variation", "direction_variation"),
    *("pattern_fine", "pattern_medium", "pattern_coarse"),
    *("relief_fine", "relief_medium", "relief_coarse", "highlights"),
    *("bold_entropy", "bold_outlines", "bold_contrast", "bold_disorder", "bold_alignment"),
)


def measure(image: Image.Image) -> NDArray[np.float32]:
    """The values of MEASURE_NAMES for the central square of an RGB image."""
    grey = grey_square(image)
    pyramid = [without_shading(grey)]
    for _ in range(3):
        pyramid.append(halve(pyramid[-1]))
    fine, medium, coarse = (structure.gradients(level) for level in pyramid[:3])
    values = {
        **tone_measures(grey),
        **colour_measures(image),
        **spectrum_measures(pyramid[0]),
        **repetition_measures(pyramid, halve(np.sqrt(medium.energy))),
        **structure.tensor_measures("fine", fine),
        **structure.tensor_measures("medium", medium),
        **structure.tensor_measures("coarse", coarse),
        **structure.edge_measures(pyramid[0], fine),
        **structure.direction_measures(medium),
        **structure.evenness_measures(grey, fine, coarse),
        **relief_measures(grey, pyramid[1:]),
        "tamura_coarseness": tamura_coarseness(pyramid[1]),
        "specks_fine": speck_share(pyramid[0]),
        "specks_medium": speck_share(pyramid[1]),
    }
    values |= bold_measures(values)
    return np.array([values[name] for name in MEASURE_NAMES], dtype=np.float32)
