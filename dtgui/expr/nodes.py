"""An expression is a value, a reference, or an operator with arguments."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Value:
    value: float | str | bool | datetime | None


@dataclass(frozen=True)
class Ref:
    """A column, or a named quantity in worked maths."""

    name: str


@dataclass(frozen=True)
class Call:
    """`operator` is spelled as in a formula: "+", "<=", "AND", "ISBLANK"."""

    operator: str
    arguments: tuple["Expr", ...]


Expr = Value | Ref | Call


def call(operator: str, *arguments: Expr) -> Call:
    return Call(operator, arguments)
