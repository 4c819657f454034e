"""Runs a development task in a virtual environment under .venvs/, which it makes on first use.

Start it with Python 3.11 for Blender 4.5, or with Python 3.13 for Blender 5.2.

  test [PYTEST ARGUMENTS]   all tests, those that need Blender included
  lint                      ruff and mypy
  zips [--platform NAME]    the extension zips, into dist/
  check-zip ZIP             install a zip into an empty Blender profile and reconstruct there
  setup                     only make the environment
"""

import argparse
import ctypes.util
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import venv
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT = ROOT / "pyproject.toml"
VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
# What bpy loads on Linux, and the Debian package of each. Rendering without a display takes EGL and Mesa.
LIBRARIES = {
    "X11": "libx11-6",
    "Xext": "libxext6",
    "Xfixes": "libxfixes3",
    "Xi": "libxi6",
    "Xrender": "libxrender1",
    "xkbcommon": "libxkbcommon0",
    "SM": "libsm6",
    "GL": "libgl1",
    "EGL": "libegl1 libgl1-mesa-dri",
}


def run(*command: str | Path, folder: Path | None = None) -> int:
    return subprocess.run(command, cwd=folder, check=False).returncode


def must(*command: str | Path) -> None:
    if status := run(*command):
        sys.exit(status)


def install_system_packages() -> None:
    """Installs what a bare Debian lacks when run as root, and otherwise says what is missing."""
    if sys.platform != "linux":
        return
    missing = " ".join(packages for name, packages in LIBRARIES.items() if not ctypes.util.find_library(name)).split()
    if not importlib.util.find_spec("ensurepip"):
        missing.append(f"python{VERSION}-venv")
    if not missing:
        return
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        sys.exit(f"System packages are missing. On Debian or Ubuntu: sudo apt-get install {' '.join(missing)}")
    must("apt-get", "update", "-qq")
    must("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-qqy", "--no-install-recommends", *missing)


def environment(name: str, *requirements: str) -> Path:
    """The Python of an environment that has the requirements. It installs again when pyproject.toml changes."""
    folder = ROOT / ".venvs" / f"{name}-{VERSION}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    installed_for = folder / PROJECT.name
    install_system_packages()
    if not installed_for.is_file() or installed_for.read_bytes() != PROJECT.read_bytes():
        print(f"Installing Blender and the other requirements into {folder}", flush=True)
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        must(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile", *requirements)
        shutil.copyfile(PROJECT, installed_for)
    return python


def lint(python: Path) -> int:
    statuses = [run(python, "-m", "ruff", *task, folder=ROOT) for task in (["check"], ["format", "--check"])]
    # mypy takes a package's name from its folder, and the checkout may be called anything.
    with tempfile.TemporaryDirectory() as links:
        Path(links, "cranioface").symlink_to(ROOT)
        Path(links, "tools").symlink_to(ROOT / "tools")
        sources = [f"cranioface/{part}" for part in ("__init__.py", "engine", "scene", "operators", "panels")]
        options = ("--explicit-package-bases", "--config-file", PROJECT, "--cache-dir", ROOT / ".mypy_cache")
        statuses.append(run(python, "-m", "mypy", *options, *sources, "tools", folder=Path(links)))
    return int(any(statuses))


def perform(task: str, arguments: Sequence[str]) -> int:
    if task == "check-zip":
        extras = tomllib.loads(PROJECT.read_text(encoding="utf-8"))["project"]["optional-dependencies"]
        return run(environment("blender-only", *extras["blender"]), ROOT / "tools/check_zip.py", *arguments)
    python = environment("dev", "--editable", f"{ROOT}[blender,bundled,test,lint,assets]")
    match task:
        case "test":
            # pytest skips the operator tests if bpy does not load, and that must not pass for success.
            return run(python, "-c", "import bpy") or run(python, "-m", "pytest", *arguments, folder=ROOT)
        case "lint":
            return lint(python)
        case "zips":
            return run(python, ROOT / "tools/build_zips.py", *arguments)
    return 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=("test", "lint", "zips", "check-zip", "setup"))
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if VERSION not in ("3.11", "3.13"):
        parser.error(f"Blender has no module for Python {VERSION}. Use Python 3.11 or 3.13.")
    sys.exit(perform(options.task, options.arguments))


if __name__ == "__main__":
    main()
