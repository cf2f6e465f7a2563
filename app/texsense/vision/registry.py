"""Every part that works on arrays alone. A recipe names one by its `kind`."""

from texsense.vision.descriptors.contourlet import Contourlet
from texsense.vision.descriptors.gabor import Gabor
from texsense.vision.descriptors.glcm import Glcm
from texsense.vision.descriptors.hog import Hog
from texsense.vision.descriptors.lbp import Lbp
from texsense.vision.descriptors.mcm import Mcm
from texsense.vision.descriptors.wavelets import DualTreeWavelet, Wavelet, WaveletEnergy
from texsense.vision.encoders.residuals import Fisher, SuperVector
from texsense.vision.encoders.voting import HardVoting, Llc, SoftVoting
from texsense.vision.heads.linear import Logistic, Ridge, ShrinkageLda
from texsense.vision.heads.mlp import Mlp
from texsense.vision.heads.svm import Svm
from texsense.vision.parts import Encoder, Head, ImageDescriptor, Reducer
from texsense.vision.reducers.neighbourhood import Nca
from texsense.vision.reducers.projections import Lda, Pca
from texsense.vision.reducers.scaling import Normalize, Standardize
from texsense.vision.reducers.spectral import SpectralRegression

IMAGE_DESCRIPTORS: list[type[ImageDescriptor]] = [
    Contourlet,
    DualTreeWavelet,
    Gabor,
    Glcm,
    Hog,
    Lbp,
    Mcm,
    Wavelet,
    WaveletEnergy,
]

ENCODERS: list[type[Encoder]] = [
    Fisher,
    HardVoting,
    Llc,
    SoftVoting,
    SuperVector,
]

REDUCERS: list[type[Reducer]] = [
    Lda,
    Nca,
    Normalize,
    Pca,
    SpectralRegression,
    Standardize,
]

HEADS: list[type[Head]] = [
    Logistic,
    Mlp,
    Ridge,
    ShrinkageLda,
    Svm,
]
