"""What goes to standard error: messages, warnings and progress."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hedgerow.parallel import Progress


def say(*lines: str) -> None:
    """Print lines, with any control character from a user's file made visible and harmless."""
    for line in lines:
        safe = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in line)
        print(safe, file=sys.stderr)


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Show a warning as one line, without the place in the code."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(f"hedgerow: warning: {message}")
        yield


@contextmanager
def progress_bar(wanted: bool) -> Iterator[Progress | None]:
    """On a terminal, a bar for the current step, which vanishes at the end."""
    if not wanted or not sys.stderr.isatty():
        yield None
        return
    from numba.core import event
    from rich import progress
    from rich.console import Console

    columns = ("{task.description}", progress.BarColumn(), progress.TimeElapsedColumn())
    bar = progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    )
    task = bar.add_task("Working", total=None)

    def update(step: str, done: int, total: int) -> None:
        # The last part stays open, so that the clock runs on between steps.
        bar.update(
            task, description=step if done < total else "Working", completed=done, total=total + 1
        )

    class Compiling(event.Listener):
        def on_start(self, _: Any) -> None:
            bar.update(task, description="Compiling, on first use only")

        def on_end(self, _: Any) -> None:
            bar.update(task, description="Working")

    with bar, event.install_listener("numba:compile", Compiling()):
        yield update
