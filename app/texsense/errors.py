"""Errors meant for users. Each names the field, the cause and the mend."""

from typing import Any, ClassVar, Self


class TexsenseError(Exception):
    status: ClassVar[int] = 500

    def __init__(self, cause: str, *, field: str | None = None, mend: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.field = field
        self.mend = mend

    def __str__(self) -> str:
        return f"{self.cause} {self.mend}" if self.mend else self.cause

    def describe(self) -> dict[str, Any]:
        return {"field": self.field, "cause": self.cause, "mend": self.mend}

    @classmethod
    def from_description(cls, description: dict[str, Any]) -> Self:
        return cls(description["cause"], field=description["field"], mend=description["mend"])


class NotSignedIn(TexsenseError):
    status = 401


class Forbidden(TexsenseError):
    status = 403


class NotFound(TexsenseError):
    status = 404


class Conflict(TexsenseError):
    """The request is sound, but would overwrite or destroy something without consent."""

    status = 409


class TooLarge(TexsenseError):
    status = 413


class BadInput(TexsenseError):
    status = 422


class Unavailable(TexsenseError):
    """Trying again later may work."""

    status = 503
