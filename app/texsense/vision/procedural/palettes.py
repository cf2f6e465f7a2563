"""Palettes that several families share."""

# A ground, a strong contrast to it, and two accents.
DYES = (
    "e9e2d2 27364d 8ea3b5 b9693f",
    "2f4a41 e3dcc6 8c9f7c c79a48",
    "b65f3f f0e3cf 6f3427 dca878",
    "d9d5cc 4a4846 a39d92 f3f0e8",
    "263955 d9dfe2 5b7fa3 c9a45c",
    "d3a13f 3b3732 f0e6cd 9a6a2c",
    "e8d0c4 8a4a4a c98f83 f7efe6",
    "2b2b2e e6e1d6 7b7a78 a8503a",
    "a9b8a0 f1eee2 55695a d8c08c",
    "76282e e6d6bd 2c3345 b8724f",
    "c8b08a 5d4630 eee3cc 97774e",
    "3f7880 ece6d6 1f4048 d98f62",
    "f1eee7 9fb4c2 d7c7ad 56738a",
)

# Dark to light.
GLAZES = (
    "123c3c 1f6660 4f9488 a5cbbb",
    "cfc8ba e2ddd1 eeeae1 f7f5ef",
    "14254a 24467c 5680ae b3cbdf",
    "8a4028 b15f3a cc8459 e5b58e",
    "55664f 7c8f70 a7b598 d5dcc6",
    "1b1c1f 2c2e33 42454b 666a70",
    "b47c72 d1a095 e4c1b6 f4e2d9",
    "946317 c08c2b dab153 efd898",
    "4f7f92 7aa7b5 abcbd1 e0edeb",
    "43161f 6d2530 954247 c27f76",
    "6e6253 988a76 bdb09b e2d9c8",
)
