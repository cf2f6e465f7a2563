"""Tokens that the owner hands out and can revoke. Only their digests are stored."""

import hashlib
import hmac
import secrets
import time
from datetime import UTC, datetime
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from texsense.errors import Conflict, NotFound
from texsense.runtime.database import insert_or_ignore
from texsense.runtime.library import Library
from texsense.runtime.names import checked_name
from texsense.runtime.tokens.tables import tokens

# Lets secret scanners spot one, and spares the database a look-up of any other text.
PREFIX = "txs_"

TokenAccess = Literal["read-only", "full"]

_SHOWN = tokens.c["name", "access", "created_at"]
_BY_TOKEN = sa.select(tokens.c.access).where(tokens.c.token_digest == sa.bindparam("digest"))
_BY_COOKIE = sa.select(tokens.c.access).where(tokens.c.cookie_digest == sa.bindparam("digest"))


class Token(BaseModel):
    name: str = Field(examples=["shop"])
    access: TokenAccess
    created_at: datetime


class NewToken(Token):
    token: str = Field(description="Shown only this once.", examples=[f"{PREFIX}kQ3v..."])


def create_token(library: Library, name: str, access: TokenAccess) -> NewToken:
    name = checked_name(name, field="name")
    secret = PREFIX + secrets.token_urlsafe(32)
    row = {"name": name, "access": access, "created_at": time.time()}
    row |= {"token_digest": _digest(secret), "cookie_digest": _digest(cookie_for(secret))}
    with library.database.write() as connection:
        insert = insert_or_ignore(connection, tokens).values(row)
        created = connection.execute(insert.returning(*_SHOWN)).first()
    if created is None:
        raise Conflict(
            f"There is a token {name!r} already.",
            field="name",
            mend="Choose another name, or revoke that one first.",
        )
    return NewToken(**_token(*created).model_dump(), token=secret)


def list_tokens(library: Library) -> list[Token]:
    with library.database.read() as connection:
        rows = connection.execute(sa.select(*_SHOWN).order_by(tokens.c.created_at))
        return [_token(*row) for row in rows]


def revoke_token(library: Library, name: str) -> Token:
    delete = sa.delete(tokens).where(tokens.c.name == checked_name(name, field="name"))
    with library.database.write() as connection:
        revoked = connection.execute(delete.returning(*_SHOWN)).first()
    if revoked is None:
        raise NotFound(
            f"There is no token {name!r}.", field="name", mend="`texsense tokens list` shows them."
        )
    return _token(*revoked)


def access_of(library: Library, secret: str, *, is_cookie: bool) -> TokenAccess | None:
    """Never cached, so a revocation holds at once in every process."""
    query = _BY_COOKIE if is_cookie else _BY_TOKEN
    with library.database.glance() as connection:
        access: TokenAccess | None = connection.scalar(query, {"digest": _digest(secret)})
    return access


def cookie_for(token: str) -> str:
    """Not the token itself: browsers send a cookie to every port of a host."""
    return PREFIX + hmac.new(token.encode(), b"cookie", hashlib.sha256).hexdigest()


def _digest(secret: str) -> str:
    """A fast hash is enough for 256 random bits, which no dictionary holds."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _token(name: str, access: TokenAccess, created_at: float) -> Token:
    return Token(name=name, access=access, created_at=datetime.fromtimestamp(created_at, UTC))
