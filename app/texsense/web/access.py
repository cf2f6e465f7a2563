"""Who may do what."""

import hashlib
import hmac
import ipaddress
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from starlette.requests import Request

from texsense.errors import Forbidden, NotSignedIn

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


class Access(Enum):
    OPEN = "open"
    SEARCH = "search"
    CLASSIFY = "classify"
    OWNER = "owner"


@dataclass(frozen=True)
class AccessPolicy:
    token: str
    bound_to_loopback: bool
    public_search: bool
    public_classify: bool

    @cached_property
    def cookie_value(self) -> str:
        """Not the token itself: browsers send a cookie to every port of a host."""
        return hmac.new(self.token.encode(), b"cookie", hashlib.sha256).hexdigest()

    @cached_property
    def cookie_name(self) -> str:
        """Differs between libraries, so that the demo's sign-in doesn't replace the user's own."""
        return f"texsense_{hashlib.sha256(self.cookie_value.encode()).hexdigest()[:8]}"

    def is_token(self, text: str) -> bool:
        return _same(text, self.token)

    def allows(self, request: Request, access: Access) -> bool:
        if access is Access.OPEN or self._has_bearer_token(request):
            return True
        if _is_cross_site(request):
            # Another site may embed a public library, but not act with the visitor's standing.
            return self._is_public(access)
        if _same(request.cookies.get(self.cookie_name, ""), self.cookie_value):
            return True
        return access is not Access.OWNER and (self._is_public(access) or self._is_local(request))

    def check(self, request: Request, access: Access) -> None:
        if self.allows(request, access):
            return
        if _is_cross_site(request):
            raise Forbidden(
                "This request was made by a page of another site.",
                field="Origin",
                mend="Use Texsense's own pages, or send the token as 'Authorization: Bearer'.",
            )
        raise NotSignedIn(
            "This needs the library's token.",
            field="Authorization",
            mend="Open the sign-in link that the server printed, "
            "or send the header 'Authorization: Bearer TOKEN'.",
        )

    def _has_bearer_token(self, request: Request) -> bool:
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and self.is_token(credentials.strip())

    def _is_public(self, access: Access) -> bool:
        return (access is Access.SEARCH and self.public_search) or (
            access is Access.CLASSIFY and self.public_classify
        )

    def _is_local(self, request: Request) -> bool:
        # A proxy on this machine makes the whole network look local.
        proxied = any(header in request.headers for header in _PROXY_HEADERS)
        host = request.headers.get("host", "")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        return self.bound_to_loopback and not proxied and is_loopback(name)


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
