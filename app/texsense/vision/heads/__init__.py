"""Heads turn feature vectors into class probabilities."""

from texsense.vision.heads.mlp import MlpHead, MlpSettings, fit_mlp

__all__ = ["MlpHead", "MlpSettings", "fit_mlp"]
