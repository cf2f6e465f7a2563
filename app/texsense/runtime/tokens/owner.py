"""The owner's token: TEXSENSE_TOKEN, or one made at first use and kept with the library."""

import secrets

from filelock import FileLock

from texsense.runtime.settings import Settings


def owner_token(settings: Settings) -> str:
    # A secret that was read from a file often ends in a line break, which no header can carry.
    if settings.token and (given := settings.token.get_secret_value().strip()):
        return given
    path = settings.data_dir / "token"
    with FileLock(settings.data_dir / "token.lock"):
        path.touch(mode=0o600)
        if not path.read_text().strip():
            path.write_text(secrets.token_urlsafe(32))
        return path.read_text().strip()
