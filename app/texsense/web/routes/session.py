from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field

from texsense.errors import NotSignedIn
from texsense.runtime.tokens.named import cookie_for
from texsense.web.access import Access, AccessPolicy
from texsense.web.routing import guarded_router

router = guarded_router(Access.OPEN, tag="Signing in")
routers = [router]

_COOKIE_SECONDS = 30 * 24 * 3600


class Session(BaseModel):
    signed_in: bool = Field(description="With a token that may change things.")
    read_only: bool = Field(description="With a read-only token.")
    can_search: bool
    can_download: bool
    can_classify: bool
    demo: bool


class Credentials(BaseModel, extra="forbid"):
    token: str


@router.get("/session")
async def get_session(request: Request) -> Session:
    """What this caller may do."""
    await request.app.state.policy.identify(request)
    return _session(request)


@router.post("/session")
async def sign_in(request: Request, response: Response, credentials: Credentials) -> Session:
    """Trades a token for a cookie, which may do the same and ends when the token does."""
    await _set_cookie(request, response, credentials.token)
    return _session(request)


@router.delete("/session", status_code=204)
async def sign_out(request: Request, response: Response) -> None:
    """Removes the cookie from this browser."""
    response.delete_cookie(request.app.state.policy.cookie_name)


@router.get("/signin", status_code=303, response_class=RedirectResponse)
async def follow_sign_in_link(request: Request, token: str) -> RedirectResponse:
    """The link that the server prints: sets the cookie and opens the search page."""
    response = RedirectResponse("/", status_code=303)
    await _set_cookie(request, response, token)
    return response


def _session(request: Request) -> Session:
    policy: AccessPolicy = request.app.state.policy
    return Session(
        signed_in=policy.allows(request, Access.OWNER),
        read_only=request.state.standing == "read-only",
        can_search=policy.allows(request, Access.SEARCH),
        can_download=policy.allows(request, Access.DOWNLOAD),
        can_classify=policy.allows(request, Access.CLASSIFY),
        demo=request.app.state.is_demo,
    )


async def _set_cookie(request: Request, response: Response, token: str) -> None:
    policy: AccessPolicy = request.app.state.policy
    request.state.standing = await policy.standing_of(token.strip())
    if not request.state.standing:
        raise NotSignedIn(
            "That is not this library's token.",
            field="token",
            mend="Use the sign-in link that the server printed when it started.",
        )
    response.set_cookie(
        policy.cookie_name,
        cookie_for(token.strip()),
        max_age=_COOKIE_SECONDS,
        httponly=True,
        samesite="lax",
        secure=request.url.scheme == "https",
    )
