"""A folder of skulls, reconstructed in several processes. A bad skull costs only its own face."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .anatomy.profile import Profile
from .base import Refusal, Steps
from .casework import Options, model_at, reconstruct_file
from .formats.output import make_folder
from .skull_folder import SkullFolder
from .workers import run_tasks, usual_workers

_ONE_SKULL_ONLY = ("landmarks", "mandible", "series")


def reconstruct_all(
    folder: SkullFolder, options: Options, output: Path, *, report: bool, stl: bool, workers: int | None
) -> Steps[dict[str, str]]:
    """Write each skull's results to `output`/its name. Gives, by name, why each that failed did."""
    if own := next((name for name in _ONE_SKULL_ONLY if getattr(options, name)), None):
        raise Refusal(f"--{own} applies to one skull, and this is a folder of skulls. Leave it out.")
    model = options.files().get("model")
    if model:
        model_at(model)  # or every skull would fail for it in turn
    make_folder(output)
    shared = asdict(options) | {"model": model and str(model)}
    tasks, failures = {}, {}
    for name, candidates in folder.skulls.items():
        try:
            skull, mandible = candidates.settled()
        except Refusal as refusal:
            failures[name] = str(refusal)
            continue
        tasks[name] = {
            "job": "reconstruct",
            "skull": str(skull),
            "options": shared | {"mandible": mandible and str(mandible)},
            "folder": str(output / name),
            "extras": {"report": report, "stl": stl},
        }
    with TemporaryDirectory() as work:
        replies = yield from run_tasks("batch", [*tasks.values()], Path(work), workers or usual_workers(), "Skulls")
    for name, reply in zip(tasks, replies, strict=True):
        if cause := reply.get("failure") or reply["result"]:
            failures[name] = cause
    return dict(sorted(failures.items()))


def _reconstruct(skull: str, options: dict[str, Any], folder: str, extras: dict[str, bool]) -> str:
    """In a worker. Gives the refusal, if there is one."""
    known = options.pop("profile")
    known |= {name: tuple(value) for name, value in known.items() if isinstance(value, list)}  # JSON has no tuples
    try:
        reconstruct_file(skull, Options(profile=Profile(**known), **options)).write(folder, **extras)
    except Refusal as refusal:
        return str(refusal)
    return ""


JOBS = {"reconstruct": _reconstruct}
