"""The wipe between skin and bone: a viewport modifier that gives one side of a plane a clear material.

It moves and removes no vertex, so whatever reads the face's shape meanwhile gets the whole face.
"""

from typing import Any

import bpy
import numpy as np
from bpy.types import Modifier, Object

from .case import Case, case_frame
from .face import face_objects
from .face_materials import plain
from .heat_map import OVER_MAP
from .objects import relative, remove_unused

_NAME = "Cranioface Wipe"
# In the head frame: the way that the edge travels, and where it starts and ends, in mm. Halfway across is the midline.
_WAYS = {"ACROSS": ((1, 0, 0), -110, 110), "DOWN": ((0, 0, -1), -140, 130), "BACK": ((0, 1, 0), -150, 120)}


def show_wipe(case: Case) -> None:
    """Bring the wipe up to date with the case's settings, on or off."""
    state = case.checks
    wiped = face_objects(case) if state.wipe else []
    for obj in case_frame(case).children_recursive:
        if obj not in wiped and (modifier := _modifier(obj)):
            tree = modifier.node_group
            obj.modifiers.remove(modifier)
            if not tree.users:
                bpy.data.node_groups.remove(tree)
    remove_unused([bpy.data.materials.get(_NAME)])
    way, start, end = _WAYS[state.wipe_way]
    edge = {0.0: -1e6, 1.0: 1e6}.get(state.wipe_share, start + state.wipe_share * (end - start))
    for obj in wiped:
        plane = np.array(way) @ relative(obj, case.face.skin)[:3]
        nodes = (_modifier(obj) or _add(obj)).node_group.nodes
        nodes["Way"].inputs[1].default_value = plane[:3]
        nodes["Edge"].inputs[1].default_value = edge - plane[3]


def _modifier(obj: Object) -> Modifier | None:
    trees = (each for each in obj.modifiers if each.type == "NODES" and each.node_group)
    return next((each for each in trees if OVER_MAP in each.node_group), None)


def _add(obj: Object) -> Modifier:
    tree: Any = bpy.data.node_groups.new(_NAME, "GeometryNodeTree")
    tree[OVER_MAP] = True
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    way, edge, paint = map(tree.nodes.new, ("ShaderNodeVectorMath", "ShaderNodeMath", "GeometryNodeSetMaterial"))
    way.name, way.operation, edge.name, edge.operation = "Way", "DOT_PRODUCT", "Edge", "LESS_THAN"
    paint.inputs["Material"].default_value = bpy.data.materials.get(_NAME) or _clear_material()
    tree.links.new(tree.nodes.new("GeometryNodeInputPosition").outputs[0], way.inputs[0])
    tree.links.new(way.outputs["Value"], edge.inputs[0])
    tree.links.new(edge.outputs[0], paint.inputs["Selection"])
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], paint.inputs["Geometry"])
    tree.links.new(paint.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    modifier = obj.modifiers.new(_NAME, "NODES")
    modifier.node_group, modifier.show_render, modifier.show_in_editmode = tree, False, False
    return modifier


def _clear_material() -> bpy.types.Material:
    material = plain(_NAME, (0.5, 0.5, 0.5), roughness=1.0)
    material.diffuse_color[3] = 0.0
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Alpha"].default_value = 0.0
    return material
