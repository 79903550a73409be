"""Keeps each row's latest results, so that one side or one row can be run alone."""

import pickle
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeVar

from harness.process import total_spent
from harness.runs import WORK, Seconds

T = TypeVar("T")
Side = Literal["ours", "peers"]


@dataclass
class Choice:
    """What to run afresh. An empty list means all."""

    sides: list[str]
    rows: list[str]


choice = Choice([], [])
spent: dict[str, Seconds] = {}  # on each result that has been asked for, whenever it was measured


def kept(side: Side, row: str, name: str, measure: Callable[[], T]) -> T:
    """Call measure if its side and row are chosen, or if it has no saved result."""
    path = WORK / "results" / re.sub(r"[^\w.-]+", "_", f"{side}-{row}-{name}.pickle")
    chosen = side in (choice.sides or [side]) and row in (choice.rows or [row])
    if not path.exists() or chosen and path.name not in spent:
        before = total_spent()
        fresh = measure()
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(pickle.dumps((fresh, total_spent() + before * -1)))
    result: T
    result, spent[path.name] = pickle.loads(path.read_bytes())
    return result
