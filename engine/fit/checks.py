"""Whether a set of landmarks can be a human skull's. A spline fits anything, so this comes before it."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from ..anatomy.catalogue import site_of
from ..anatomy.landmarks import Landmarks, opposite, stem_of
from ..anatomy.on_bone import bone_only
from ..anatomy.precision import along_sd_mm
from ..anatomy.size import check_ratio
from ..base import Floats, Refusal
from ..geometry.rigid import robust_align, scale_of, transformed

MIN_LANDMARKS = 6
MIN_SPREAD_MM = (3.0, 12.0)  # standard deviations along the two shorter principal axes
COINCIDENT_MM, DISTINCT_MM = 0.5, 6.0
STRAY_MM = 16.0  # from the average skull's point, on top of twice the landmark's own vagueness
JAW_APART_MM = 30.0
NOSE_TIP_MM = 18.0


def check_landmarks(bone: Landmarks, average: Landmarks) -> float:
    """Refuse bone landmarks that are too few, misnamed or misplaced. Returns the skull's size over the average's."""
    expected = average.only(bone.names).points
    _check_enough(bone, expected)
    _check_distinct(bone, expected)
    _check_handedness(bone, expected)
    to_average = _alignment(bone, expected)
    ratio = 1 / scale_of(to_average)
    check_ratio(ratio)
    aligned = bone.transformed(to_average)
    _check_sides(aligned)
    _check_strays(aligned, expected)
    return ratio


def _check_enough(bone: Landmarks, expected: Floats) -> None:
    if len(bone) < MIN_LANDMARKS:
        raise Refusal(
            f"Too few landmarks: {len(bone)} on the bone, and at least {MIN_LANDMARKS} are needed. "
            "Place more, on the midline and on both sides."
        )
    if all(opposite(name) == name for name in bone.names):
        raise Refusal("All landmarks lie on the midline, which leaves the width unknown. Add some on the sides.")
    spread = np.linalg.svd(expected - expected.mean(axis=0), compute_uv=False) / np.sqrt(len(bone))
    if spread[2] < MIN_SPREAD_MM[0] or spread[1] < MIN_SPREAD_MM[1]:
        raise Refusal(
            "The landmarks lie too close together or in one plane to give a whole head. "
            "Add some far from the others, such as porion, zygion, glabella or menton."
        )


def _check_distinct(bone: Landmarks, expected: Floats) -> None:
    # Neighbours such as orbitale and mid-infraorbital may rightly share a place.
    clash = squareform((pdist(bone.points) < COINCIDENT_MM) & (pdist(expected) > DISTINCT_MM))
    if clash.any():
        first, second = (bone.names[row] for row in np.argwhere(clash)[0])
        raise Refusal(f"{first} and {second} are coincident: they lie at the same place. Move or remove one.")


def _weights(bone: Landmarks) -> Floats:
    return np.array([1 / (9 + along_sd_mm(name) ** 2) for name in bone.names])


def _alignment(bone: Landmarks, expected: Floats) -> Floats:
    """The similarity onto the average skull. An open or loose jaw must not steer it."""
    weights = _weights(bone) * [0.2 if site_of(name).on_jaw else 1.0 for name in bone.names]
    return np.linalg.inv(robust_align(expected, bone.points, weights))


def _check_handedness(bone: Landmarks, expected: Floats) -> None:
    def misfit(points: Floats) -> float:
        gaps = np.linalg.norm(transformed(points, robust_align(points, bone.points)) - bone.points, axis=1)
        return float(gaps.mean())

    if misfit(expected * [-1, 1, 1]) < 0.7 * misfit(expected):
        raise Refusal(
            "The landmarks are mirrored: left and right are exchanged throughout. Left means the subject's left. "
            "Exchange the names, or check that the skull was not mirrored on export."
        )


def _check_sides(aligned: Landmarks) -> None:
    left = [name for name in aligned.names if name.endswith("_left") and opposite(name) in aligned]
    if swapped := [stem_of(name) for name in left if aligned[name][0] < aligned[opposite(name)][0]]:
        listed = "; ".join(f"{stem}_left and {stem}_right" for stem in swapped)
        raise Refusal(f"Left and right are swapped for {listed}. Left means the subject's left. Exchange them.")
    for name in aligned.names:
        if opposite(name) != name and aligned[name][0] * (1 if name.endswith("_left") else -1) < -2:
            raise Refusal(f"{name} lies on the wrong side. Left means the subject's left. Move or rename it.")


def _check_strays(aligned: Landmarks, expected: Floats) -> None:
    gaps = np.linalg.norm(aligned.points - expected, axis=1)
    jaw = np.array([site_of(name).on_jaw for name in aligned.names])
    allowed = STRAY_MM + 2 * np.array([along_sd_mm(name) for name in aligned.names])
    if jaw.sum() >= 3 and np.median(gaps[jaw]) > JAW_APART_MM:
        raise Refusal(
            f"The jaw's landmarks lie {np.median(gaps[jaw]):.0f} mm from where a closed jaw would be. "
            "Seat the jaw in its joints, or remove its landmarks."
        )
    if jaw.any():  # a jaw may be open, or closed too far for lack of teeth
        allowed[jaw] += max(np.median(gaps[jaw]) if jaw.sum() >= 3 else 0, 8)
    if (gaps > allowed).any():
        worst = int(np.argmax(gaps - allowed))
        raise Refusal(
            f"{aligned.names[worst]} lies {gaps[worst]:.0f} mm from where the other landmarks put it. "
            "Check it against its definition, then move or remove it."
        )


def check_nose_tip(landmarks: Landmarks, average: Landmarks) -> None:
    """Refuse a given nose tip that no nose on this skull could have."""
    if "pronasale" not in landmarks:
        return
    bone = bone_only(landmarks)
    tip = transformed(landmarks["pronasale"], _alignment(bone, average.only(bone.names).points))
    if (gap := np.linalg.norm(tip - average["pronasale"])) > NOSE_TIP_MM:
        raise Refusal(
            f"pronasale, the tip of the nose, lies {gap:.0f} mm from where the bone puts it. "
            "Move it, or remove it to have it estimated."
        )
