import re
from functools import cache
from pathlib import Path

import pytest
import typer

from texsense.cli.main import app
from texsense.runtime.settings import Settings

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


@cache
def commands():
    """By the words that call each, such as `texsense ratings import`."""

    def below(command, words):
        if not getattr(command, "commands", None):
            yield words, command
        for name, child in getattr(command, "commands", {}).items():
            yield from below(child, f"{words} {name}")

    return dict(below(typer.main.get_command(app), "texsense"))


def test_the_settings_page_lists_exactly_the_settings():
    listed = re.findall(r"^\| `TEXSENSE_(\w+)`", (CHECKOUT / "docs/settings.md").read_text(), re.M)
    assert sorted(listed) == sorted(name.upper() for name in Settings.model_fields)


def test_the_command_reference_lists_exactly_the_commands():
    rows = re.findall(r"^\| `(\S+)` \|([^|]*)", (CHECKOUT / "docs/commands.md").read_text(), re.M)
    listed = [
        f"texsense {command} {subcommand}".strip()
        for command, cell in rows
        for subcommand in re.findall(r"`([\w-]+)[^`]*`", cell) or [""]
    ]
    assert sorted(listed) == sorted(commands())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_and_options_that_a_page_shows_exist(page):
    known, wrong = commands(), []
    for shown in re.findall(r"(?:^|`)(texsense [a-z][^`#|>\n]*)", page.read_text(), re.M):
        words = shown.split()
        command = known.get(" ".join(words[:2])) or known.get(" ".join(words[:3]))
        if command is None:
            is_group = any(name.startswith(f"{shown.strip()} ") for name in known)
            wrong += [] if is_group else [shown]
            continue
        options = {name for each in command.params for name in each.opts + each.secondary_opts}
        wrong += {*re.findall(r"(?<![\w-])--?[a-z][\w-]*", shown)} - options - {"--help"}
    assert wrong == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_page_is_in_the_readme_and_its_links_lead_somewhere(page):
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text()
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
