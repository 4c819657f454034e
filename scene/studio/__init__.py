"""A temporary scene that photographs a sitter, and leaves nothing behind."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import bpy
import numpy as np

from ...engine.portrait.look import Look
from ...engine.portrait.sitter import Sitter
from ..objects import fill


class Shoot:
    def __init__(self, made: list[bpy.types.ID]) -> None:
        self.scene = bpy.data.scenes.new("Portrait")
        self._mesh, lens, sun = bpy.data.meshes.new("P"), bpy.data.cameras.new("P"), bpy.data.lights.new("P", "SUN")
        objects = [bpy.data.objects.new("P", data) for data in (self._mesh, lens, sun)]
        made += [self.scene, self._mesh, lens, sun, *objects]
        for obj in objects:
            self.scene.collection.objects.link(obj)
        self.scene.camera = objects[2].parent = objects[1]
        lens.lens, lens.clip_end, sun.energy = 135, 5000, 2
        self.scene.render.engine, self.scene.cycles.samples, self.scene.cycles.use_denoising = "CYCLES", 2, False

    def pose(self, sitter: Sitter, look: Look) -> None:
        fill(self._mesh, sitter.skin, sitter.topology.quads)

    def portrait(
        self,
        path: Path,
        yaw_degrees: float,
        size: tuple[int, int] = (900, 1200),
        quality: Literal["final", "draft"] = "final",
    ) -> None:
        """Write a PNG. A positive yaw takes the camera round to the sitter's left."""
        yaw, render = np.radians(yaw_degrees), self.scene.render
        self.scene.camera.location = (1400 * np.sin(yaw), -1400 * np.cos(yaw), 0)
        self.scene.camera.rotation_euler = (np.pi / 2, 0, yaw)
        render.resolution_x, render.resolution_y = size
        render.filepath = str(path)
        bpy.ops.render.render(write_still=True, scene=self.scene.name)


@contextmanager
def studio(sitter: Sitter, look: Look) -> Iterator[Shoot]:
    made: list[bpy.types.ID] = []
    try:
        shoot = Shoot(made)
        shoot.pose(sitter, look)
        yield shoot
    finally:
        bpy.data.batch_remove(made)
