"""Gaussian-process regression on blocks of image features."""
