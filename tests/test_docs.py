import re
from pathlib import Path

import pytest
import typer

from texsense.cli.main import app
from texsense.runtime.settings import Settings

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def command_lines(command, prefix="texsense"):
    if not getattr(command, "commands", None):
        return [prefix]
    return [
        line
        for name, child in command.commands.items()
        for line in command_lines(child, f"{prefix} {name}")
    ]


def test_the_settings_page_lists_exactly_the_settings():
    listed = re.findall(r"^\| `TEXSENSE_(\w+)`", (CHECKOUT / "docs/settings.md").read_text(), re.M)
    assert sorted(listed) == sorted(name.upper() for name in Settings.model_fields)


def test_every_command_is_shown_somewhere():
    manual = "\n".join(page.read_text() for page in PAGES)
    commands = command_lines(typer.main.get_command(app))
    assert "texsense ratings import" in commands
    assert [command for command in commands if command not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_page_is_in_the_readme_and_its_links_lead_somewhere(page):
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text()
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
