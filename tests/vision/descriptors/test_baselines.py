import numpy as np
import pytest
from PIL import Image
from pydantic import ValidationError
from skimage import feature

from texsense.vision.descriptors.glcm import PROPERTIES, Glcm, glcm_features
from texsense.vision.descriptors.hog import Hog, hog_features
from texsense.vision.descriptors.lbp import Lbp, lbp_codes

random = np.random.default_rng(0)
IMAGES = {
    "noise": random.integers(0, 256, (43, 61), np.uint8),
    # Where neighbours equal the centre, rounding decides a pattern's bits.
    "patches": np.kron(random.integers(0, 256, (9, 7), np.uint8), np.ones((6, 5), np.uint8)),
    "smooth": np.array(
        Image.fromarray(random.integers(90, 120, (5, 5), np.uint8)).resize((70, 48))
    ),
    "extremes": random.integers(0, 2, (32, 32), np.uint8) * 255,
    "flat": np.full((32, 40), 77, np.uint8),
}


@pytest.fixture(params=IMAGES)
def grey(request):
    return IMAGES[request.param]


def test_glcm_has_scikit_images_values(grey):
    matrices = feature.graycomatrix(
        grey, [1], np.arange(4) * np.pi / 4, symmetric=True, normed=True
    )
    expected = np.concatenate([feature.graycoprops(matrices, name)[0] for name in PROPERTIES])
    np.testing.assert_allclose(glcm_features(grey), expected, rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize(
    "circle", [(8, 1, "default"), (12, 1.5, "default"), (8, 1, "uniform"), (24, 3, "uniform")]
)
def test_lbp_has_scikit_images_codes(grey, circle):
    assert (lbp_codes(grey, *circle) == feature.local_binary_pattern(grey, *circle)).all()


def test_hog_has_scikit_images_values(grey):
    np.testing.assert_allclose(hog_features(grey), feature.hog(grey), atol=1e-6)


def test_the_parts_describe_the_grey_of_a_colour_image():
    grey = IMAGES["extremes"]
    pixels = np.dstack([grey] * 3)
    assert (Glcm().describe(pixels) == glcm_features(grey)).all()
    assert (Hog().describe(pixels) == hog_features(grey)).all()
    codes = feature.local_binary_pattern(grey, 8, 1)
    assert (Lbp().describe(pixels) == np.histogram(codes, 256, (0, 256))[0] / grey.size).all()
    assert len(Lbp(circles=[(8, 1), (16, 2)], method="uniform").describe(pixels)) == 10 + 18
    with pytest.raises(ValidationError, match="uniform"):
        Lbp(circles=[(24, 3)])
