"""What the landmark formats share: from the points that a file lists to one named set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..anatomy.catalogue import canonical, label_of
from ..anatomy.landmarks import Landmarks
from ..base import Refusal
from .sheets import Row, Sheet

System = Literal["RAS", "LPS"]
# Each converts to LPS and back.
SIGNS = {"RAS": np.array([-1.0, -1.0, 1.0]), "LPS": np.ones(3), None: np.ones(3)}
FARTHEST = 1e9  # beyond any scanner in any unit; some programs write the largest float for a missing point


@dataclass(frozen=True)
class LandmarkFile:
    landmarks: Landmarks  # in LPS if the file states a system, and in the file's own units
    system: System | None
    mm_per_unit: float | None


@dataclass(frozen=True)
class Entry:
    place: str  # where the file has it: "line 4"
    name: str
    point: Sequence[float]
    confidence: float = 1.0


def gathered(file_name: str, entries: Iterable[Entry]) -> Landmarks:
    """The entries under their catalogue names; other names stay as typed."""
    named: dict[str, Entry] = {}
    for entry in entries:
        if not entry.name:
            raise Refusal(f"{file_name}, {entry.place}: the point has no name. Name it or remove it.")
        name = canonical(entry.name) or entry.name
        if name in named:
            raise Refusal(
                f"{file_name} gives {label_of(name)} twice, at {named[name].place} and {entry.place}. Keep one."
            )
        if not 0 <= entry.confidence <= 1:
            raise Refusal(f"{file_name}, {entry.place}: a confidence of {entry.confidence:g} is not between 0 and 1.")
        if any(FARTHEST < abs(value) < np.inf for value in entry.point):
            raise Refusal(f"{file_name}, {entry.place}: the point lies impossibly far away. Correct or remove it.")
        named[name] = entry
    if not named:
        raise Refusal(f"{file_name} holds no placed landmarks. Place them and export the file again.")
    return Landmarks.of(
        {name: entry.point for name, entry in named.items()}, {name: entry.confidence for name, entry in named.items()}
    )


def point_in(sheet: Sheet, row: Row, system: System | None) -> list[float] | None:
    """The row's x, y and z in LPS, or None if all three are empty."""
    values = [value for axis in "xyz" if (value := sheet.number(row, axis)) is not None]
    if not values:
        return None
    if len(values) < 3:
        raise sheet.refusal(row, f"{row['name']!r} has {len(values)} of its 3 coordinates. Complete or clear them.")
    return list(SIGNS[system] * values)


def rounded(values: Iterable[float]) -> list[float]:
    """Nine significant digits: far finer than any scan in any unit, without the noise of binary fractions."""
    return [float(f"{value:.9g}") + 0.0 for value in values]
