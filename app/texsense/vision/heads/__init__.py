"""Heads turn feature vectors into a score for each class."""
