"""Who may do what."""

import hashlib
import hmac
import ipaddress
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Literal

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from texsense.errors import Forbidden, NotSignedIn
from texsense.runtime.library import Library
from texsense.runtime.tokens.named import PREFIX, TokenAccess, access_of, cookie_for

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


class Access(Enum):
    OPEN = "open"
    SEARCH = "search"
    # Originals are untouched, so they can say who made a photo and where.
    DOWNLOAD = "download"
    CLASSIFY = "classify"
    METRICS = "metrics"
    OWNER = "owner"
    TOKENS = "tokens"


# Which token a caller holds: the library's own, or a named one.
Standing = Literal["library"] | TokenAccess

_READING = {Access.SEARCH, Access.DOWNLOAD, Access.CLASSIFY, Access.METRICS}
# A named token makes no others, since those would outlive its revocation.
_GRANTS: dict[Standing | None, set[Access]] = {
    None: set(),
    "read-only": _READING,
    "full": _READING | {Access.OWNER},
    "library": set(Access),
}


@dataclass(frozen=True)
class AccessPolicy:
    library: Library
    token: str
    bound_to_loopback: bool

    @cached_property
    def cookie_name(self) -> str:
        """Differs between libraries, so that the demo's sign-in doesn't replace the user's own."""
        return f"texsense_{hashlib.sha256(self._cookie.encode()).hexdigest()[:8]}"

    @cached_property
    def _cookie(self) -> str:
        return cookie_for(self.token)

    async def standing_of(self, secret: str, *, is_cookie: bool = False) -> Standing | None:
        if self._is_own(secret, is_cookie):
            return "library"
        if not secret.startswith(PREFIX):
            return None
        return await run_in_threadpool(access_of, self.library, secret, is_cookie=is_cookie)

    async def identify(self, request: Request) -> None:
        """Notes the caller's standing, which allows() and check() go by."""
        secret, is_cookie = self._secret_in(request)
        request.state.standing = await self.standing_of(secret, is_cookie=is_cookie)

    def is_at_home(self, request: Request) -> bool:
        """Whether the caller holds the library's token or is local. It asks no database."""
        return self._is_own(*self._secret_in(request)) or self._is_local(request)

    def allows(self, request: Request, access: Access) -> bool:
        if access is Access.OPEN or access in _GRANTS[request.state.standing]:
            return True
        return self._is_public(access) or (access in _READING and self._is_local(request))

    def check(self, request: Request, access: Access) -> None:
        if self.allows(request, access):
            return
        if standing := request.state.standing:
            needed = "the library's own token" if access is Access.TOKENS else "a full token"
            raise Forbidden(
                f"A {standing} token can't do this.", field="Authorization", mend=f"Use {needed}."
            )
        if _is_cross_site(request):
            raise Forbidden(
                "This request was made by a page of another site.",
                field="Origin",
                mend="Use Texsense's own pages, or send the token as 'Authorization: Bearer'.",
            )
        raise NotSignedIn(
            "The token is wrong, or was revoked."
            if self._secret_in(request)[0]
            else "This needs the library's token.",
            field="Authorization",
            mend="Open the sign-in link that the server printed, "
            "or send the header 'Authorization: Bearer TOKEN'.",
        )

    def _secret_in(self, request: Request) -> tuple[str, bool]:
        """The token or else the cookie, and whether it is the cookie."""
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return credentials.strip(), False
        # Another site may embed a public library, but not act with the visitor's standing.
        return "" if _is_cross_site(request) else request.cookies.get(self.cookie_name, ""), True

    def _is_own(self, secret: str, is_cookie: bool) -> bool:
        return bool(secret) and _same(secret, self._cookie if is_cookie else self.token)

    def _is_public(self, access: Access) -> bool:
        settings = self.library.settings
        return (
            (access is Access.SEARCH and settings.public_search)
            or (access is Access.DOWNLOAD and settings.public_downloads)
            or (access is Access.CLASSIFY and settings.public_classify)
        )

    def _is_local(self, request: Request) -> bool:
        # A proxy on this machine makes the whole network look local.
        proxied = any(header in request.headers for header in _PROXY_HEADERS)
        host = request.headers.get("host", "")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        direct = not proxied and not _is_cross_site(request)
        return self.bound_to_loopback and direct and is_loopback(name)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _is_cross_site(request: Request) -> bool:
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        follows_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        return site not in ("same-origin", "none") and not follows_link
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
