"""How work speaks to the person waiting for it: errors, notices and progress."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any


class UserError(ValueError):
    """Something the user can put right. Its text is one sentence that names the cause."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


@dataclass(frozen=True)
class Notice:
    """A guess or a warning. Following `link` applies `changes` to the settings that caused it."""

    text: str
    link: str = ""
    changes: Mapping[str, Any] = field(default_factory=dict)


# Called often with the share done, from 0 to 1. It may raise `Cancelled`.
Progress = Callable[[float], None]


def no_progress(share: float) -> None:
    """The progress callback of work that nobody watches."""


def part_of(progress: Progress, start: float, stop: float) -> Progress:
    """Progress for a step that covers `start` to `stop` of a larger job."""
    return lambda share: progress(start + share * (stop - start))


def plural(count: int, noun: str, nouns: str = "") -> str:
    """A count with its noun: "1 row", "1,309 rows"."""
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"
