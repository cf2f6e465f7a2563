from typing import Annotated

import typer

from texsense.cli.library import open_library
from texsense.cli.output import AsJson, print_json, print_result, print_table, remark
lazy from texsense.runtime.tokens.named import create_token, list_tokens, revoke_token

app = typer.Typer(help="Hand out tokens, and revoke them.", no_args_is_help=True)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what will use it.")],
    full: Annotated[
        bool, typer.Option("--full/--read-only", help="Also change things and read ratings.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Make a token that can search and classify, and print it once."""
    created = create_token(open_library(), name, "full" if full else "read-only")
    remark(f"The {created.access} token {created.name!r}. Copy it now: it can't be shown again.")
    print_result(created, created.token, as_json=as_json)


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """Show the tokens' names and what each may do."""
    tokens = list_tokens(open_library())
    if as_json:
        return print_json(tokens)
    return print_table(
        ("name", "access", "created"),
        ((t.name, t.access, f"{t.created_at:%Y-%m-%d %H:%M} UTC") for t in tokens),
    )


@app.command()
def revoke(name: str, as_json: AsJson = False) -> None:
    """End a token, and the sign-ins made with it, on every server at once."""
    revoked = revoke_token(open_library(), name)
    print_result(revoked, f"Revoked {revoked.name!r}.", as_json=as_json)
