"""Reconstruct a skull through the Blender operators and render its portraits into one PNG.

    python tools/portraits.py                    the README's picture, from the example skull
    python tools/portraits.py SKULL LANDMARKS -o OUT.png [--sex female] [--age 30] [--bmi 22] [--quick]

Needs the `bpy` module. A given skull is shown from the front, the side, three-quarters, and see-through.
"""

# Blender's stubs list only some render engines and view transforms, and cannot tell a camera from a light.
# mypy: disable-error-code="assignment, misc"

import argparse
import os
import tempfile
from pathlib import Path
from typing import Literal, NamedTuple

import bpy
import numpy as np
from PIL import Image

import cranioface
from cranioface.engine.geometry.rigid import transformed
from cranioface.scene.case import Case, active_case, skull_objects
from cranioface.scene.face import face_objects
from cranioface.scene.objects import world_of

README_PICTURE = Path(__file__).resolve().parents[1] / "docs" / "images" / "example.png"
SIZE = (480, 540)
BACKGROUND = (38, 40, 44, 255)
CENTRE_MM = (0.0, -10.0, 8.0)  # in the head frame
HEIGHT_M = 0.28
# Power, softness in degrees, and the turn about X and Z from the camera's axis: key, fill and rim.
LIGHTS = ((2.6, 25, 52, -35), (0.8, 60, 85, 50), (1.5, 20, 65, 150))


class View(NamedTuple):
    turn: float  # degrees towards the subject's left
    skin: Literal["none", "clear", "opaque"]  # the bone is always there, so any that breaks the skin shows


PORTRAITS = (View(0, "opaque"), View(90, "opaque"), View(35, "opaque"), View(0, "clear"), View(90, "clear"))
STEPS = (View(30, "none"), View(30, "clear"), View(30, "opaque"))


def reconstructed(options: argparse.Namespace) -> Case:
    if options.skull:
        bpy.ops.cranioface.import_skull(filepath=str(options.skull))
        bpy.ops.cranioface.import_landmarks(filepath=str(options.landmarks))
    else:
        bpy.ops.cranioface.load_example()
    case = active_case(bpy.context)
    if options.sex:
        case.face.sex = options.sex.upper()
    for prop in ("age", "bmi"):
        if (value := getattr(options, prop)) is not None:
            setattr(case.face, f"{prop}_kind", "VALUE")
            setattr(case.face, prop, value)
    bpy.ops.cranioface.reconstruct()
    return case


def studio(case: Case, quick: bool) -> bpy.types.Object:
    """Set up camera and lights, and return the empty that turns them about the head."""
    scene = bpy.context.scene
    for obj in scene.objects:
        obj.hide_render = obj not in skull_objects(case)
    scene.render.engine = "BLENDER_WORKBENCH" if quick else "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = SIZE
    scene.render.film_transparent = True
    scene.cycles.samples, scene.cycles.max_bounces = 24, 3
    scene.view_settings.view_transform = "Standard"
    scene.world = bpy.data.worlds.new("Studio")

    bpy.ops.object.empty_add(location=transformed(np.array(CENTRE_MM), world_of(case.face.skin)).tolist())
    stand = bpy.context.object
    bpy.ops.object.camera_add(location=(0, -1, 0), rotation=(np.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.parent, scene.camera.data.type, scene.camera.data.ortho_scale = stand, "ORTHO", HEIGHT_M
    for power, softness, pitch, turn in LIGHTS:
        bpy.ops.object.light_add(type="SUN", rotation=np.radians([pitch, 0, turn]).tolist())
        light = bpy.context.object
        light.parent, light.data.energy, light.data.angle = stand, power, np.radians(softness)
    return stand


def portrait(case: Case, stand: bpy.types.Object, view: View) -> Image.Image:
    stand.rotation_euler.z = np.radians(view.turn)
    case.face.see_through = view.skin == "clear"
    for obj in face_objects(case):
        obj.hide_render = view.skin == "none"
    with tempfile.TemporaryDirectory() as folder:
        bpy.context.scene.render.filepath = path = str(Path(folder) / "view.png")
        bpy.ops.render.render(write_still=True)
        with Image.open(path) as image:
            return image.convert("RGBA")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("skull", nargs="?", type=Path)
    parser.add_argument("landmarks", nargs="?", type=Path)
    parser.add_argument("-o", "--output", type=Path)
    parser.add_argument("--sex", choices=("female", "male"))
    parser.add_argument("--age", type=float)
    parser.add_argument("--bmi", type=float)
    parser.add_argument("--quick", action="store_true", help="draw as Solid view does, in place of Cycles")
    options = parser.parse_args()
    if options.skull and not (options.landmarks and options.output):
        parser.error("a skull needs its landmark file and -o")

    bpy.ops.wm.read_homefile(use_empty=True)
    cranioface.register()
    case = reconstructed(options)
    stand = studio(case, options.quick)
    views = PORTRAITS if options.skull else STEPS
    sheet = Image.new("RGBA", (SIZE[0] * len(views), SIZE[1]), BACKGROUND)
    for column, view in enumerate(views):
        sheet.alpha_composite(portrait(case, stand, view), (column * SIZE[0], 0))
    sheet.convert("RGB").save(options.output or README_PICTURE, optimize=True)


if __name__ == "__main__":
    main()
    os._exit(0)  # bpy 4.5 can hang while the interpreter shuts down
