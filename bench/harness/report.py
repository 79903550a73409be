"""Writes figures into the marked sections of docs/performance.md."""

import math
import re
import statistics
from collections.abc import Iterable, Sequence

from harness.runs import ROOT, Run

PAGE = ROOT / "docs" / "performance.md"


def number(value: float, digits: int = 2) -> str:
    """Round to that many significant digits, with no exponent."""
    if not math.isfinite(value):
        return "–"
    if value == 0:
        return "0"
    value = float(f"{value:.{digits}g}")
    return f"{value:,.{max(digits - 1 - math.floor(math.log10(abs(value))), 0)}f}"


def spread(values: Iterable[float], digits: int = 2) -> str:
    """Give the median, and the range in brackets."""
    ordered = sorted(values)
    middle = number(statistics.median(ordered), digits)
    return f"{middle} ({number(ordered[0], digits)}–{number(ordered[-1], digits)})"


def memory(runs: Sequence[Run]) -> str:
    """Give the greatest peak memory."""
    return f"{max(run.megabytes for run in runs):,.0f}"


def overheads(runs: Sequence[Run]) -> list[str]:
    """Give a peer's warm-up and compile times, and anyone's peak memory."""
    times = (statistics.median(run.warm_up.cpu for run in runs), runs[0].compiling)
    return [*(number(seconds) if seconds else "" for seconds in times), memory(runs)]


OVERHEADS = ("Warm-up, s", "Compiling, s", "Peak MB")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Lay out a Markdown table."""
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def publish(section: str, *paragraphs: str) -> None:
    """Print a section, and put it between its two marks on the page."""
    text = "\n\n".join(paragraph.strip() for paragraph in paragraphs)
    print(text, end="\n\n", flush=True)
    start, end = f"<!-- bench {section} -->", "<!-- end -->"
    page, count = re.subn(f"(?s){start}.*?{end}", lambda _: f"{start}\n{text}\n{end}", PAGE.read_text())
    if count != 1:
        raise ValueError(f"{PAGE} must hold {start} and then {end}, once")
    PAGE.write_text(page)
