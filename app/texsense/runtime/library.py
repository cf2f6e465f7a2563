"""The handle on one installation's data, which nearly every function takes first."""

from functools import cached_property

import sqlalchemy as sa

from texsense.errors import Unavailable
from texsense.runtime.database import Database
from texsense.runtime.failures import explain_failure, is_disk_full
from texsense.runtime.migrate import migrate
from texsense.runtime.settings import Settings
lazy from texsense.runtime.pairing import check_pair, pair
lazy from texsense.runtime.s3 import S3Store
lazy from texsense.runtime.store import FileStore


class Library:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        # Private, since it holds the token and participants' answers.
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        default_url = sa.URL.create("sqlite", database=str(settings.data_dir / "library.sqlite"))
        self.database = Database(settings.database_url or default_url.render_as_string())
        try:
            migrate(self.database, settings.data_dir / "migration.lock")
        except sa.exc.OperationalError as error:
            if is_disk_full(error) and (failure := explain_failure(error)):
                raise failure from error
            raise Unavailable(
                f"The database can't be opened: {str(error.orig).splitlines()[0]}.",
                field="TEXSENSE_DATABASE_URL",
                mend="Check the URL, and that the database is running.",
            ) from error

    @cached_property
    def store(self) -> FileStore:
        """Refuses a store that is not this database's."""
        check_pair(self.database, store := self._open_store())
        return store

    def check_store(self) -> None:
        """The first use of a library's store writes a row, so it can't be inside a write."""
        _ = self.store

    def accept_store(self, *, only_if_first: bool = False) -> None:
        """Makes the store that the settings name this database's, whatever it holds."""
        pair(self.database, self._open_store(), replace=not only_if_first)

    def close(self) -> None:
        self.database.engine.dispose()

    def _open_store(self) -> FileStore:
        url = self.settings.storage_url or str(self.settings.data_dir / "files")
        if "s3://" in url or "s3a://" in url:  # in a chain too, where fsspec would look for keys
            return S3Store(self.settings)
        return FileStore(url)
