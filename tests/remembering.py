"""Work that hundreds of tests would repeat, done once in each test process."""

import hashlib

from texsense.features.measures import IMPORT_FEATURES

_routes = []


def remember_import_features():
    """Tests import the same few seeded images. Commands and servers still measure every one."""
    for key, compute in IMPORT_FEATURES.items():
        IMPORT_FEATURES[key] = _once_a_picture(compute)


def _once_a_picture(compute):
    known = {}

    def recall(image):
        picture = image.mode, image.size, hashlib.sha256(image.tobytes()).digest()
        if picture not in known:
            known[picture] = compute(image)
        return known[picture].copy()

    return recall


def quick_app(library):
    """An app of its own but for the routes, which hold no state and are slow to build."""
    from texsense.web.app import create_app

    app = create_app(library)
    _routes[:] = _routes or app.router.routes
    app.router.routes[:] = _routes
    return app
