"""Keeps each row's latest results, so that one side or one row can be run alone."""

import pickle
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeVar

from harness.runs import WORK

T = TypeVar("T")
Side = Literal["ours", "peers"]


@dataclass
class Choice:
    """What to run afresh. An empty list means all."""

    sides: list[str]
    rows: list[str]


choice = Choice([], [])


def kept(side: Side, row: str, name: str, measure: Callable[[], T]) -> T:
    """Call measure if its side and row are chosen, or if it has no saved result."""
    path = WORK / "results" / re.sub(r"[^\w.-]+", "_", f"{side}-{row}-{name}.pickle")
    if path.exists() and not (side in (choice.sides or [side]) and row in (choice.rows or [row])):
        saved: T = pickle.loads(path.read_bytes())
        return saved
    result = measure()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(pickle.dumps(result))
    return result
