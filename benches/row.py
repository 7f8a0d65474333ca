"""A row of the table, and the list of all rows."""

from collections.abc import Callable
from dataclasses import dataclass

from data import Data
from measure import Job


@dataclass(frozen=True)
class Row:
    work: str
    ours: Job
    peer_name: str = ""
    peer: Job | None = None
    faster: float | None = None  # the least that the peer's time over ours may be
    at_most: float | None = None  # the most that our time over the peer's may be
    megabytes: int | None = None
    plus: float = 0  # seconds that are allowed on top of `at_most`


ROWS: dict[str, Callable[[Data], Row]] = {}


def row(function: Callable[[Data], Row]) -> Callable[[Data], Row]:
    ROWS[function.__name__.replace("_", "-")] = function
    return function
