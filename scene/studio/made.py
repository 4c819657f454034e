"""Keeping track of temporary datablocks."""

from typing import TypeVar

import bpy

NAME = "Cranioface portrait"
Block = TypeVar("Block", bound=bpy.types.ID)


class Made:
    def __init__(self) -> None:
        self._blocks: list[bpy.types.ID] = []

    def __call__(self, block: Block) -> Block:
        self._blocks.append(block)
        return block

    def show(self, scene: bpy.types.Scene, data: bpy.types.ID) -> bpy.types.Object:
        """A new object in the scene for new data."""
        obj = self(bpy.data.objects.new(NAME, self(data)))
        scene.collection.objects.link(obj)
        return obj

    def remove(self) -> None:
        blocks, self._blocks = self._blocks, []
        bpy.data.batch_remove(blocks)
