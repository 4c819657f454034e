"""Installs an extension zip into an empty Blender profile and reconstructs the example there.

Run it with a Python that has bpy and numpy only, so that everything else must come from the zip.
"""

import argparse
import importlib
import importlib.util
import os
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any

BUNDLED = ("scipy", "sklearn", "trimesh", "pydicom", "gdcm", "nibabel", "nrrd")
PROFILE = "BLENDER_USER_RESOURCES"
LAYERS = {"Basis", "Fit", "Sculpt"}


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise RuntimeError(otherwise)


def check(archive: Path, profile: Path) -> None:
    bpy: Any = importlib.import_module("bpy")  # Blender reads its profile's place on import
    for name in (*BUNDLED, "cranioface"):
        require(importlib.util.find_spec(name) is None, f"{name} is installed already, so the zip is not put to test.")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.extensions.package_install_files(filepath=str(archive), repo="user_default", enable_on_install=True)
    require("bl_ext.user_default.cranioface" in bpy.context.preferences.addons, "The extension was not enabled.")
    require(bpy.ops.cranioface.load_example() == {"FINISHED"}, "Load Example did not finish.")
    require(bpy.ops.cranioface.reconstruct() == {"FINISHED"}, "Reconstruct did not finish.")

    all_keys = (obj.data.shape_keys for obj in bpy.context.scene.objects if obj.type == "MESH")
    faces = [keys.key_blocks for keys in all_keys if keys and LAYERS.issubset(keys.key_blocks.keys())]
    require(len(faces) == 1, f"{len(faces)} meshes have the shape keys Basis, Fit and Sculpt; one should.")
    moves = [
        (fit.co - basis.co).length for fit, basis in zip(faces[0]["Fit"].data, faces[0]["Basis"].data, strict=True)
    ]
    require(len(moves) > 1000 and sum(moves) > 0, "The face is not a fitted head.")

    for name in BUNDLED:
        place = Path(str(importlib.import_module(name).__file__)).resolve()
        require(place.is_relative_to(profile), f"{name} came from {place}, not from the zip.")
    complaints = importlib.import_module("addon_utils")._extensions_warnings_get()
    require(not complaints, f"Blender's policy check complains: {complaints}")
    print(f"{archive.name} reconstructs a face of {len(moves):,} vertices in Blender {bpy.app.version_string}.")


def check_and_leave(archive: Path, profile: Path) -> None:
    """Leaves without shutting down the interpreter, where bpy 4.5 can hang."""
    status = 0
    try:
        check(archive, profile)
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip", type=Path)
    parser.add_argument("--in-profile", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    archive = options.zip.resolve()
    if options.in_profile:
        check_and_leave(archive, Path(os.environ[PROFILE]).resolve())
    # Blender runs as a child, so that this process is left to remove the profile.
    with tempfile.TemporaryDirectory() as profile:
        command = [sys.executable, "-I", __file__, "--in-profile", str(archive)]
        sys.exit(subprocess.run(command, env=os.environ | {PROFILE: profile}, timeout=600, check=False).returncode)


if __name__ == "__main__":
    main()
