"""What every part of the engine shares."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

DATA = Path(__file__).parent / "data"


class Refusal(ValueError):
    """Input that cannot give a right result. The message names the cause and what to do next."""
