from pydantic import BaseModel, Field

from texsense.runtime.tokens import named
from texsense.runtime.tokens.named import NewToken, Token, TokenAccess
from texsense.web.access import Access
from texsense.web.dependencies import CurrentLibrary, Items
from texsense.web.routing import guarded_router

router = guarded_router(Access.TOKENS, tag="Tokens")
routers = [router]


class TokenRequest(BaseModel, extra="forbid"):
    name: str = Field(description="Who or what will use it.", examples=["shop"])
    access: TokenAccess = Field("read-only", description="Read-only searches and classifies.")


@router.get("/tokens")
def list_tokens(library: CurrentLibrary) -> Items[Token]:
    """The named tokens, oldest first, without their secrets."""
    return Items(items=named.list_tokens(library))


@router.post("/tokens", status_code=201)
def create_token(library: CurrentLibrary, wanted: TokenRequest) -> NewToken:
    """Makes a token. Only its digest is kept, so this answer is the one chance to copy it."""
    return named.create_token(library, wanted.name, wanted.access)


@router.delete("/tokens/{name:path}")
def revoke_token(library: CurrentLibrary, name: str) -> Token:
    """Ends a token, and the sign-ins made with it, on every server at once."""
    return named.revoke_token(library, name)
