"""The slider values that keep a face plausible and off the bone, and the most probable of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls
from scipy.spatial import KDTree

from ..base import Floats, Ints
from ..fit.clearance import COVER_MM
from ..geometry.mesh import Mesh, unit

PLAUSIBLE_SD = 3.0  # how far from the fit a drag may take the face, along the change that it makes
GRIP_MM, HOLD_MM = 0.1, 0.03  # the slack of the dragged point and of a held one
BONE_SAMPLES = 120_000
FAR_MM = 25.0  # no slider moves the skin this far towards the bone
_SLACK = 0.02  # mm past a limit that counts as on it
_LIMITS_A_ROUND, _ROUNDS, _HALVINGS = 24, 40, 9


@dataclass(frozen=True, eq=False)
class Sliders:
    changes: Floats  # (k, n, 3): what each adds to the skin at a value of 1
    sd: Floats  # (k,): its spread about the fit, which is at 0
    low: Floats
    high: Floats


class Bone:
    def __init__(self, mesh: Mesh) -> None:
        self._points = mesh.sample(BONE_SAMPLES)[0]
        self._tree = KDTree(self._points, balanced_tree=False, compact_nodes=False)

    def room(self, points: Floats, normals: Floats) -> tuple[Ints, Floats, Floats]:
        """The skin points near bone (m,), the way away from it (m, 3), and how far each may go the other way (m,).

        Skin that is already thinner than the least cover, or under the bone, may not sink any further.
        """
        gaps, nearest = self._tree.query(points, eps=0.05, distance_upper_bound=FAR_MM)
        near = np.flatnonzero(np.isfinite(gaps))
        away, normals, gaps = unit(points[near] - self._points[nearest[near]]), normals[near], gaps[near]
        # Close to the bone, the gaps between its samples make the way away from it unsure.
        sure = (gaps > COVER_MM) & ((away * normals).sum(axis=1) > -0.5)
        under = ~sure & (gaps < 2 * COVER_MM)
        return near, np.where(under[:, None], normals, away), np.where(under, 0, (gaps - COVER_MM).clip(0))


class Freedom:
    """What the sliders may do to the face `skin`, which they show at the values `start`.

    The vertices `guarded` keep their cover of bone. The work is in standard deviations from `start`, where the most
    probable change is the shortest.
    """

    def __init__(self, sliders: Sliders, start: Floats, skin: Mesh, guarded: Ints, bone: Bone) -> None:
        self.sliders, self.start, self.skin = sliders, start, skin
        near, away, room = bone.room(skin.vertices[guarded], skin.vertex_normals[guarded])
        rises = np.einsum("kmd,md->mk", sliders.changes[:, guarded[near]], away.astype(np.float32)) * sliders.sd
        # Each limit is row @ step >= floor. The ranges come first, and are always in force.
        identity = np.eye(len(start))
        self._rows = np.vstack([identity, -identity, rises])
        self._floors = np.concatenate([(sliders.low - start) / sliders.sd, (start - sliders.high) / sliders.sd, -room])
        self._in_force = np.arange(len(self._rows)) < 2 * len(start)

    def nearest(self, wanted: Floats) -> Floats:
        """The allowed values nearest to these."""
        return self.values(self.least(np.eye(len(self.start)), (wanted - self.start) / self.sliders.sd))

    def values(self, step: Floats) -> Floats:
        return (self.start + step * self.sliders.sd).clip(self.sliders.low, self.sliders.high)

    def design(self, vertices: list[int]) -> Floats:
        """How a step moves these vertices, (3m, k)."""
        return self.sliders.changes[:, vertices].reshape(len(self.start), -1).T * self.sliders.sd

    def least(self, curvature: Floats, pull: Floats) -> Floats:
        """The allowed step s that minimises s @ curvature @ s / 2 - pull @ s.

        This is Lawson and Hanson's least-distance problem. Few of the limits ever bind, so the broken ones are
        brought in a handful at a time.
        """
        back = solve_triangular(cholesky(curvature), np.eye(len(pull)))
        step = free = back @ (pull @ back)
        for _ in range(_ROUNDS):
            short = self._floors - self._rows @ step
            if short.max() <= _SLACK:
                return step
            worst = np.argsort(-np.where(self._in_force, -np.inf, short))[:_LIMITS_A_ROUND]
            self._in_force[worst[short[worst] > 0]] = True
            rows = self._rows[self._in_force]
            system = np.column_stack([rows @ back, self._floors[self._in_force] - _SLACK / 2 - rows @ free]).T
            system /= np.linalg.norm(system, axis=0)
            last = np.eye(len(system))[-1]
            residual = system @ nnls(system, last, maxiter=20 * system.shape[1])[0] - last
            step = free - back @ (residual[:-1] / min(residual[-1], -1e-300))
        return np.zeros(len(pull))  # staying put is always allowed


@dataclass(frozen=True, eq=False)
class Drag:
    """One vertex in the artist's hand, with others held where they are."""

    freedom: Freedom
    vertex: int
    held: list[int]

    @cached_property
    def _holding(self) -> Floats:
        held = self.freedom.design(self.held) / HOLD_MM
        return np.eye(held.shape[1]) + held.T @ held

    def values(self, move: Floats, free_axis: Floats | None = None) -> Floats:
        """The most probable slider values that move the vertex by `move` (3,), or as near that as is plausible.

        Along `free_axis`, the unit line of sight, it may go where it likes: a mouse says nothing of depth.
        """
        freedom = self.freedom
        across = np.eye(3) if free_axis is None else np.eye(3) - np.outer(free_axis, free_axis)
        design = across @ freedom.design([self.vertex])
        start = freedom.start / freedom.sliders.sd
        # Many drags, each plausible, must not add up to a face farther out than nearly all of the model's.
        widest = max(start @ start, len(start) + 2 * np.sqrt(2 * len(start)))

        def pulled(stiffness: float) -> tuple[Floats, bool]:
            step = freedom.least(self._holding + stiffness * design.T @ design, stiffness * design.T @ move)
            end = start + step
            return step, bool(step @ end <= PLAUSIBLE_SD * np.linalg.norm(step) and end @ end <= widest)

        slack, tight = np.log(1e-3), np.log(GRIP_MM**-2)
        best, plausible = pulled(np.exp(tight))
        if not plausible:  # the hand slips: find the strongest pull that the face can follow
            best = np.zeros(len(start))
            for _ in range(_HALVINGS):
                middle = (slack + tight) / 2
                step, plausible = pulled(np.exp(middle))
                best, slack, tight = (step, middle, tight) if plausible else (best, slack, middle)
        return freedom.values(best)

    def moved(self, values: Floats) -> Floats:
        """How far these values move the vertex, (3,)."""
        return (values - self.freedom.start) @ self.freedom.sliders.changes[:, self.vertex]
