"""The splits that the user chose."""

from dataclasses import dataclass

from dtgui.analysis.checks import check_whole, is_finite
from dtgui.feedback import UserError


@dataclass(frozen=True)
class Pin:
    """The user's choice at one node. No column makes a leaf; no cut takes the column's best."""

    path: tuple[int, ...]
    column: str | None
    thresholds: tuple[float, ...] | None = None
    groups: tuple[tuple[str | None, ...], ...] | None = None  # None in a group is blank
    otherwise: int | None = None

    def __post_init__(self) -> None:
        for branch in self.path:
            check_whole("A pin's branch", branch, 0)
        if self.otherwise is not None:
            check_whole("A pin's branch", self.otherwise, 0)
        cuts = list(self.thresholds or ())
        if not all(map(is_finite, cuts)) or cuts != sorted(set(cuts)):
            raise UserError("A pin's cuts must be finite numbers in rising order.")

    def is_within(self, top: tuple[int, ...]) -> bool:
        return self.path[: len(top)] == top

    @property
    def place(self) -> str:
        """The path as `--pin` spells it: "root.1.0"."""
        return ".".join(["root", *map(str, self.path)])


Pins = tuple[Pin, ...]


def unpin(pins: Pins, path: tuple[int, ...]) -> Pins:
    """Without the pin at `path` and those below it, which rest on it."""
    return tuple(pin for pin in pins if not pin.is_within(path))
