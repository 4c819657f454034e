"""From a skull and its landmarks to a face with its sliders and error band."""

from dataclasses import replace

import numpy as np

from ..anatomy.landmarks import Landmarks
from ..anatomy.on_bone import bone_only, check_on_bone
from ..anatomy.posture import Posture
from ..anatomy.profile import PROPERTIES, SLIDER_RANGES, Profile
from ..anatomy.size import check_extent
from ..base import Floats, Refusal
from ..geometry.mesh import Mesh, cleaned
from ..geometry.rigid import transformed
from ..geometry.surface import Surface
from ..model.face_model import EYE_CENTRES, FaceModel
from ..model.file import default_model
from ..model.lying_down import lying_down
from . import variation
from .checks import check_landmarks, check_nose_tip
from .clearance import BONE_SAMPLES, clear_bone
from .evidence import Evidence, gather
from .lids import seat_lids
from .methods import DEFAULT_METHOD, METHODS
from .result import Reconstruction, Shape
from .tps_pca import Fit, fit_tps_pca, warp_template

UNUSUAL_SIZE = 0.1
ESTIMATED_CONFIDENCE = 0.0


def reconstruct(
    skull: Mesh,
    landmarks: Landmarks,
    profile: Profile = Profile(),  # noqa: B008 (frozen)
    *,
    model: FaceModel | None = None,
    method: str = DEFAULT_METHOD,
    posture: Posture = "upright",
    raw_modes: bool = False,
) -> Reconstruction:
    """The face of a skull. Skull and landmarks share one frame, in millimetres, in any pose.

    A landmark of confidence 0 is an earlier estimate and is not used. With `raw_modes` the modes are the
    population's own, which pull the face off the bone.
    """
    if method not in METHODS:
        raise Refusal(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    population = model or default_model()
    skull = cleaned(skull, "The skull")
    check_extent(skull)
    given = landmarks.only(name for name, trust in zip(landmarks.names, landmarks.confidence, strict=True) if trust)
    used = given.only(population.mean_landmarks.names)
    ratio = check_landmarks(bone_only(used), population.mean_landmarks)
    check_on_bone(Surface(skull, 50_000), used)
    check_nose_tip(used, population.mean_landmarks)

    normalised = population.normalised(profile)
    evidence = gather(population, used)
    fit, properties = _fit(normalised, evidence, method, profile)
    pose = np.linalg.inv(fit.to_head)
    face = _head(population, fit.points + lying_down(population) if posture == "supine" else fit.points)
    if method == "tps-pca":
        face = clear_bone(population, face, transformed(skull.sample(BONE_SAMPLES)[0], fit.to_head))
    face = seat_lids(population, face)

    held = population.index(used.names)
    left_open = variation.remaining(population, evidence)
    tip = transformed(face.skin[population.topology.skin_landmarks["pronasale"]], pose)
    return Reconstruction(
        method=method,
        topology=population.topology,
        eye_radius_mm=population.eye_radius_mm,
        model_origin=population.origin,
        pose=pose,
        average=_head(population, population.mean_points),
        face=face,
        error_mm=variation.error_band(normalised, variation.remaining(normalised, evidence)),
        modes=(
            variation.mode_shapes(population, np.eye(len(left_open)), None)
            if raw_modes
            else variation.mode_shapes(population, left_open, held)
        ),
        per_unit=dict(zip(PROPERTIES, variation.property_shapes(population, held), strict=True)),
        properties=properties,
        landmarks=Landmarks.of({"pronasale": tip}, {"pronasale": ESTIMATED_CONFIDENCE}).overridden_by(used),
        notes=_notes(given, used, ratio),
    )


def _fit(model: FaceModel, evidence: Evidence, method: str, profile: Profile) -> tuple[Fit, dict[str, float]]:
    average = np.zeros(model.gaussian.modes.shape[1])
    if method != "tps-pca":
        template = average if method == "tps" else _a_person(model)
        return warp_template(model, evidence, template), model.properties(template)
    # A Gaussian knows no bounds. Where it oversteps what the profile allows, hold that property at the bound.
    bounds = SLIDER_RANGES | profile.bounds()
    while True:
        fit = fit_tps_pca(model, evidence, average)
        found = model.properties(fit.coefficients)
        allowed = {name: float(np.clip(value, *bounds[name])) for name, value in found.items()}
        beyond = [name for name in PROPERTIES if abs(found[name] - allowed[name]) > 0.01]
        if not beyond:
            return fit, allowed
        name = beyond[0]
        exact = model.gaussian.conditioned(model.property_rows([name]), np.array([allowed[name]]), np.zeros(1))
        model, bounds = replace(model, gaussian=exact), bounds | {name: (-np.inf, np.inf)}


def _a_person(model: FaceModel) -> Floats:
    """One fixed person of the model, with its average BMI, age and sex."""
    person = np.random.default_rng(0).standard_normal(model.gaussian.modes.shape[1])
    return person - model.property_vectors() @ (model.gaussian.modes[model.property_rows()] @ person)


def _head(model: FaceModel, points: Floats) -> Shape:
    return Shape(model.topology.skin(points), points[model.index(EYE_CENTRES)])


def _notes(given: Landmarks, used: Landmarks, ratio: float) -> tuple[str, ...]:
    notes = []
    if unused := [name for name in given.names if name not in used]:
        notes.append(f"The model has no place for {', '.join(unused)}; left out.")
    if abs(ratio - 1) > UNUSUAL_SIZE:
        notes.append(f"The skull is {ratio:.0%} of the average size. Check its scale against a measured distance.")
    if not {"pogonion", "gnathion", "menton"} & set(used.names):
        notes.append("With no landmark on the chin, the lower face is an estimate from the rest of the skull.")
    if "pronasale" not in used:
        notes.append("The nose tip is estimated from the bone.")
    return tuple(notes)
