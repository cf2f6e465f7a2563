"""Reports as single HTML files, which load nothing and run no script."""

from base64 import b64encode
from functools import cache
from typing import Any

lazy import jinja2

CONTENT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def render(template: str, **values: Any) -> str:
    """`template` is a path below the package, and extends `reports/document.html`."""
    return _environment().get_template(template).render(values)


def embedded(content: bytes, media_type: str = "image/svg+xml") -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("texsense", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["embedded"] = embedded
    environment.globals["content_policy"] = CONTENT_POLICY
    return environment
