"""A model's measures beside the published ones."""

from pathlib import Path

import numpy as np

from cranioface.engine.anatomy.profile import Profile
from cranioface.engine.model.face_model import FaceModel

from .gauge import Gauge, places
from .measures import Measure, published
from .tables import Norm, Tables


def measured(model: FaceModel, tables: Path) -> list[tuple[Measure, Norm]]:
    """Each published measure, with what the model gives for it."""
    topology, measures = model.topology, published(Tables(tables))
    skin = places(model.mean_skin, topology.skin_landmarks, topology.skin_over)
    gauge, points = Gauge(topology.subdivision, model.names, skin), model.mean_points
    alike = model.normalised(Profile("female", 40, 25)).mode_points
    sd = np.linalg.norm(gauge.slopes(measures, points, alike), axis=1)
    bmi, age, sex = gauge.slopes(measures, points, model.mode_points @ model.property_vectors()).T
    found = zip(gauge.values(measures, points), sd, 2 * sex, bmi, age, strict=True)
    return [(measure, Norm("model", *values)) for measure, values in zip(measures, found, strict=True)]


def comparison(model: FaceModel, tables: Path) -> str:
    """A Markdown table; each cell holds the model's value and, in brackets, the target."""
    lines = ["| Measure | Mean | SD | Male - female | Per 10 BMI | Per 10 years | Source |", "|---" * 7 + "|"]
    for measure, found in measured(model, tables):
        cells = [measure.name.removesuffix("_left")]
        for aspect, scale in (("mean", 1), ("sd", 1), ("male", 1), ("per_bmi", 10), ("per_year", 10)):
            target = getattr(measure.norm, aspect)
            cell = f"{scale * getattr(found, aspect):z.1f}"
            cells.append(cell if target is None else f"{cell} ({scale * target:z.1f})")
        lines.append(f"| {' | '.join(cells)} | {measure.norm.source} |")
    return "\n".join(lines)
