"""The user's pins as the engine's forced splits. A pin that does not fit is kept, and says so."""

from collections.abc import Sequence

from dtgui.analysis.pins import Pin, Pins, unpin
from dtgui.analysis.split import Input
from dtgui.data.table import Table
from dtgui.engine.inputs import Forced
from dtgui.engine.tree import NodePath, Tree
from dtgui.feedback import Notice

Misfits = dict[NodePath, str]  # why the pin at each of these places does not fit


def force(pins: Pins, inputs: Sequence[Input], table: Table) -> tuple[tuple[Forced, ...], Misfits]:
    """The pins that may fit, parents first; and the rest."""
    positions = {input.name: position for position, input in enumerate(inputs)}
    forced: list[Forced] = []
    misfits: Misfits = {}
    for path, pin in sorted({pin.path: pin for pin in pins}.items()):
        if _rests_on_a_misfit(path, misfits):
            misfits[path] = "a pin above it does not fit"
        elif pin.column is None:
            forced.append(Forced(path, -1))
        elif pin.column not in positions:
            lack = "is not a predictor" if pin.column in table else "is not in the table"
            misfits[path] = f"“{pin.column}” {lack}"
        elif isinstance(found := _forced(pin, positions[pin.column], inputs), str):
            misfits[path] = found
        else:
            forced.append(found)
    return tuple(forced), misfits


def _forced(pin: Pin, position: int, inputs: Sequence[Input]) -> Forced | str:
    input = inputs[position]
    if (pin.groups if input.is_numeric else pin.thresholds) is not None:
        return f"“{input.name}” is now a {input.kind} column"
    if pin.groups is None:
        return Forced(pin.path, position, pin.thresholds, None, pin.otherwise)
    codes = {label: code for code, label in enumerate((*input.levels, None))}
    groups = tuple(tuple(codes[label] for label in group if label in codes) for group in pin.groups)
    if not all(groups):
        return f"“{input.name}” no longer holds the categories of one branch"
    return Forced(pin.path, position, None, groups, pin.otherwise)


def ignored(forced: Sequence[Forced], tree: Tree) -> Misfits:
    """The forced splits that growing could not make."""
    misfits = {}
    for split in forced:
        node = tree.find(split.path)
        if node is None:
            misfits[split.path] = "the tree has no such node"
        elif not tree.pinned[node]:
            misfits[split.path] = "it cannot divide the rows there"
    return misfits


def pin_notices(pins: Pins, misfits: Misfits) -> list[Notice]:
    """One notice for each highest pin that does not fit. Its link removes those below it too."""
    notices = []
    for pin in pins:
        path = pin.path
        if path in misfits and not _rests_on_a_misfit(path, misfits):
            what = "leaf" if pin.column is None else f"split on “{pin.column}”"
            text = f"The pinned {what} at {pin.place} does not fit: {misfits[path]}."
            notices.append(Notice(text, "Unpin it", {"pins": unpin(pins, path)}))
    return notices


def _rests_on_a_misfit(path: NodePath, misfits: Misfits) -> bool:
    return any(path[:depth] in misfits for depth in range(len(path)))
