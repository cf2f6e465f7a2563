"""Seeded, seamlessly tileable textures for the demo library."""

from texsense.vision.procedural.families import FAMILIES, generate

__all__ = ["FAMILIES", "generate"]
