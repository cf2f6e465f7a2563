"""Encoders pool the local features of an image into one vector."""
