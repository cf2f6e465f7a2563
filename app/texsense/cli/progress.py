"""Progress on standard error: a bar in a terminal, and elsewhere a line for each tenth."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

lazy from rich import progress

from texsense.cli.output import console, remark


@contextmanager
def showing_progress(title: str) -> Iterator[Callable[[str, int, int | None], None]]:
    """Gives a function of the stage, the count done and the total. `title` stands until then."""
    terminal = console(stderr=True)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(
        *columns, console=terminal, transient=True, disable=not terminal.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None)
        reported: set[tuple[str, int]] = set()

        def show(stage: str, done: int, total: int | None) -> None:
            bar.update(task, description=stage, completed=done, total=total)
            tenth = (stage, 10 * done // total if total else 0)
            if not terminal.is_terminal and tenth not in reported:
                reported.add(tenth)
                remark(f"{stage}: {done}/{total}" if total else stage)

        yield show


@contextmanager
def showing_stage(stage: str) -> Iterator[Callable[[int, int], None]]:
    with showing_progress(stage) as show:
        yield partial(show, stage)
