"""Bends the mean, the property effects and the spread to the published figures."""

from dataclasses import dataclass

import numpy as np

from cranioface.engine.base import Floats
from cranioface.engine.model.gaussian import posterior

from . import fields, sites
from .fields import SEXES, join
from .gauge import Gauge, places
from .head import ARCHETYPES, NAMES, Head, archetype, fade
from .measures import Function, Measure, along
from .skull import TISSUES
from .tables import Norm

# MakeHuman morphs that give each property its look, before the tables set its size: for 10 units of BMI,
# for 45 years, and from female to male.
HEAVIER = {"head/head-fat-incr": 0.35, "head/head-fat-decr": -0.35, "neck/neck-double-incr": 0.6}
OLDER = {"head/head-age-incr": 0.7, "eyes/l-eye-bag-incr": 0.3}
MORE_MALE = {"eyebrows/eyebrows-trans-down": 0.2, "chin/chin-width-incr": 0.2}


@dataclass(frozen=True, eq=False)
class Mean:
    points: Floats
    landmarks: dict[str, int]
    over: dict[str, int]
    gauge: Gauge


def _lid_lifts(head: Head) -> Floats:
    units = [head.source.target(f"expression/units/caucasian/eye-left-{name}") for name in ("opened-up", "slit")]
    lifts = np.stack([unit + head.source.mirrored(unit) for unit in units], axis=2)
    lifts[-2:] = 0
    return head.padded(0.3 * lifts)


def _correction(slopes: Floats, error: Floats, tolerances: list[float]) -> Floats:
    """The most probable coefficients that remove `error`."""
    return posterior(slopes, error, np.square(tolerances))[0]


def _coordinate(name: str, axis: int) -> Function:
    return lambda at: at[name][axis]


def _ties(tolerance: float) -> list[Measure]:
    """The Frankfort frame, and each skin site in line with its bone landmark."""
    zero = Norm("", 0.0)
    frame = (("porion_left", 1), ("porion_left", 2), ("orbitale_left", 2))
    ties = [Measure(name, _coordinate(name, axis), zero, 0.005) for name, axis in frame]
    for name, tissue in TISSUES.items():
        if not name.endswith("_right"):
            for aside in np.linalg.svd(tissue.direction[None])[2][1:]:
                ties.append(Measure(name, along(aside, f"over_{name}", name), zero, 1.2 if tissue.skin else tolerance))
    return ties


def mean_head(head: Head, measures: list[Measure], sliders: Floats) -> Mean:
    """The least change to the MakeHuman head and the starting skull that meets the published means."""
    rest = head.settled(head.start)
    landmarks = sites.skin_landmarks(head)
    whole = join(fields.sizes(rest) * 2, fields.smooth(rest, [(80, 4), (36, 2.4), (18, 0.7)], 70))
    whole[head.bones] = 0
    skull = fields.bone_only(head, fields.smooth(rest[head.bones], [(50, 1.2), (15, 0.6)], 25))
    shapes = join(whole, 1.5 * sliders, fields.archetypes(head), _lid_lifts(head), skull, 0.35 * fields.each_bone(head))
    basis = head.in_contact(shapes, rest)
    coefficients, points = np.zeros(basis.shape[2]), rest
    for step, tolerance in enumerate((30, 10, 5, 3, 2, 0.8, 0.8)):
        if step < 6:
            over = sites.skin_over(head, points, landmarks)
            gauge = Gauge(head.subdivision, NAMES, places(head.mesh(points), landmarks, over))
        wanted = [measure for measure in measures + _ties(tolerance) if measure.norm.mean is not None]
        slopes = gauge.slopes(wanted, points, basis)
        error = np.array([measure.norm.mean for measure in wanted]) - gauge.values(wanted, points)
        coefficients = _correction(slopes, error + slopes @ coefficients, [measure.tolerance for measure in wanted])
        points = head.settled(rest + basis @ coefficients)
    return Mean(head.pocketed(points, head.start), landmarks, over, gauge)


def _steered(
    mean: Mean, start: Floats, basis: Floats, wanted: list[tuple[Measure, float | None]], scale: float
) -> Floats:
    """`start` corrected within `basis` to change each measure as wanted, to `scale` times its tolerance."""
    known = [(measure, change) for measure, change in wanted if change is not None]
    measures = [measure for measure, _ in known]
    slopes = mean.gauge.slopes(measures, mean.points, join(start[:, :, None], basis))
    error = np.array([change for _, change in known]) - slopes[:, 0]
    return start + basis @ _correction(slopes[:, 1:], error, [scale * measure.tolerance for measure in measures])


def _times(amount: float, slope: float | None) -> float | None:
    return None if slope is None else amount * slope


def property_effects(head: Head, mean: Mean, measures: list[Measure], soft: Floats, identity: Floats) -> Floats:
    """The change (p, 3, 3) per unit of BMI, year of age and unit of sex: MakeHuman's morphs, corrected."""
    source, points = head.source, mean.points

    def morph(amounts: dict[str, float]) -> Floats:
        total = np.zeros_like(source.base)
        for name, amount in amounts.items():
            total += amount * source.target(name) * (2 if "/l-" in name else 1)
        return head.padded(total)

    def ready(field: Floats) -> Floats:
        return head.in_contact(head.symmetric(field)[:, :, None], points)[:, :, 0]

    tissue = fields.skin_only(head, fields.smooth(points, [(45, 1.6), (22, 0.7)], 60))
    tissue = head.in_contact(join(tissue, 0.5 * soft, 0.5 * _lid_lifts(head)), points)

    heavier = morph(HEAVIER)
    heavier[head.eyes] = 0
    wanted = [(measure, _times(10, measure.norm.per_bmi)) for measure in measures]
    bmi = _steered(mean, ready(heavier), tissue, wanted, 0.9) / 10

    aged = archetype(source, ARCHETYPES, SEXES, "old") - archetype(source, ARCHETYPES, SEXES, "young")
    older = morph(OLDER) + 0.6 * head.padded(aged)
    # What the morphs do to the head as a whole is bone and posture; only their detail is wanted.
    broad = fields.smooth(points, [(70, 1)], 12)
    rows = 3 * head.size
    trend = np.linalg.lstsq(broad[: head.size].reshape(rows, -1), older[: head.size].ravel(), rcond=None)[0]
    older -= broad @ trend
    older[: head.size] -= older[head.eye_of] * fade(head.from_eye, 15, 30)[:, None]
    older[head.size :] = 0
    wanted = [(measure, _times(45, measure.norm.per_year)) for measure in measures]
    age = _steered(mean, ready(older), tissue, wanted, 1.8) / 45

    female, male = (archetype(source, ARCHETYPES, (sex,), "young") for sex in SEXES)
    masculine = head.symmetric(0.8 * head.padded(male - female) + morph(MORE_MALE))
    masculine = fields.with_bone(head, masculine[:, :, None], points, mean.over)[:, :, 0]
    wanted = [(measure, measure.norm.male) for measure in measures]
    sex = _steered(mean, ready(masculine), 0.5 * head.symmetric(identity), wanted, 0.6) / 2
    return np.stack([bmi, age, sex], axis=2)


def spread(mean: Mean, measures: list[Measure], modes: Floats) -> Floats:
    """The modes, stretched a little at a time along each measure until its scatter nears the published one."""
    known = [measure for measure in measures if measure.norm.sd is not None]
    slopes = mean.gauge.slopes(known, mean.points, modes)
    mixing = np.eye(modes.shape[2])
    for _ in range(6):
        for slope, measure in zip(slopes, known, strict=True):
            now = slope @ mixing
            size = np.linalg.norm(now)
            stretch = np.clip((measure.norm.sd or 0) / size, 0.6, 1.4) ** 0.3
            mixing += (stretch - 1) / size**2 * np.outer(mixing @ now, now)
    return np.tensordot(modes, mixing, 1)
