"""What each command does: read files, call the engine, write files, say what happened."""

from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from .anatomy.profile import Profile
from .anatomy.size import MM_PER_UNIT, check_extent, infer_units
from .base import Refusal, finished
from .detect.detection import DOUBTFUL, Detection
from .detect.face import detect_face
from .detect.skull import detect_skull
from .example import EXAMPLE_LANDMARKS, EXAMPLE_SKULL
from .fit import compare as comparing
from .fit import reconstruct as fitting
from .formats.landmark_files import read_landmarks, write_landmarks
from .formats.landmark_names import write_names
from .formats.mesh_files import read_mesh
from .formats.output import make_folder
from .formats.placing import on_skull, placed_on
from .formats.results import case_record, read_error_band
from .geometry.mesh import joined
from .jaw.command import HOW_TO_CLOSE, arranged
from .jaw.fused import open_note
from .model.file import default_model, read_model
from .names_sheet import drafted_names
from .publish import commands as publishing
from .skull_input import SkullInput, read_skull
from .terminal import with_progress
from .volume.files import is_volume


def demo(arguments: Namespace) -> None:
    print("The example skull is synthetic: it is no real person's.")
    reconstruct(
        Namespace(
            **vars(arguments),
            skull=EXAMPLE_SKULL,
            landmarks=EXAMPLE_LANDMARKS,
            names=None,
            specimen="",
            mandible=None,
            jaw_opening=None,
            series=None,
            threshold=None,
            units="mm",
        )
    )


def reconstruct(arguments: Namespace) -> None:
    profile = Profile(None if arguments.sex == "unknown" else arguments.sex, arguments.age, arguments.bmi)
    roles = ("skull", "mandible", "landmarks", "names", "model")
    if (arguments.names or arguments.specimen) and not arguments.landmarks:
        raise Refusal("--names and --specimen apply to a landmark file. Add --landmarks FILE.")
    inputs = {role: path for role in roles if (path := getattr(arguments, role))}
    _spare_inputs(inputs.values(), publishing.outputs(arguments))
    model = read_model(arguments.model) if arguments.model else default_model()
    skull, ct = _read_skull(arguments.skull, arguments)
    units = arguments.units
    if arguments.landmarks:
        units = units or infer_units(skull)
        check_extent(skull.scaled(MM_PER_UNIT[units]))
        file = read_landmarks(arguments.landmarks, arguments.specimen, arguments.names)
    loose = read_mesh(arguments.mandible) if arguments.mandible else None
    jaw = arranged(skull, loose, arguments.jaw_opening, MM_PER_UNIT.get(units), has_landmarks=bool(arguments.landmarks))
    if arguments.landmarks:
        size = MM_PER_UNIT[units]
        landmarks, notes = jaw.placed(file) if jaw else placed_on(skull.scaled(size), file, size)
    else:
        found = finished(detect_skull(jaw.bone, 1.0) if jaw else detect_skull(skull, MM_PER_UNIT.get(units)))
        units, landmarks, notes = jaw.units if jaw else _units_of(found), found.landmarks, _review_notes(found)
    skull, notes = (jaw.bone, jaw.notes + notes) if jaw else (skull.scaled(MM_PER_UNIT[units]), notes)
    if not arguments.units:
        notes = (f"The units are taken to be {units}, from the size.", *notes)

    result = fitting.reconstruct(
        skull, landmarks, profile, model=model, method=arguments.method, posture=arguments.posture
    )
    gaping = open_note(skull, result.bone, HOW_TO_CLOSE) if arguments.jaw_opening is None else ()
    result = replace(result, notes=notes + gaping + result.notes)
    recipe = publishing.recipe_from(arguments, inputs, ct, units, landmarks, profile, jaw.pose if jaw else None)
    publishing.write_case(
        arguments, case_record(result, recipe, arguments.case, arguments.operator), result, skull, model, jaw
    )


def rebuild(arguments: Namespace) -> None:
    inputs = filter(None, (arguments.record, arguments.skull, arguments.mandible, arguments.model))
    _spare_inputs(inputs, publishing.outputs(arguments))
    publishing.rebuild(arguments)


def landmarks(arguments: Namespace) -> None:
    _spare_inputs([arguments.mesh], [arguments.output])
    detect = detect_skull if arguments.kind == "skull" else detect_face
    if arguments.kind == "face" and is_volume(arguments.mesh):
        raise Refusal("A face's landmarks are found on a mesh. From a CT scan, only the skull is read.")
    mesh = _read_skull(arguments.mesh, arguments).mesh
    found = finished(detect(mesh, MM_PER_UNIT.get(arguments.units)))
    make_folder(arguments.output.parent)
    write_landmarks(arguments.output, found.landmarks.scaled(1 / found.mm_per_unit))
    if not arguments.units:
        print(f"The units are taken to be {_units_of(found)}, from the size.")
    print(*_review_notes(found), f"Wrote {len(found.landmarks)} landmarks to {arguments.output}", sep="\n")


def names(arguments: Namespace) -> None:
    if arguments.output.exists():
        raise Refusal(f"{arguments.output} exists, and may hold your corrections. Delete it, or choose another -o.")
    file = read_landmarks(arguments.landmarks, arguments.specimen)
    skull, _ = _read_skull(arguments.skull, arguments)
    mm_per_unit = MM_PER_UNIT[arguments.units or infer_units(skull)]
    skull = (joined(skull, read_mesh(arguments.mandible)) if arguments.mandible else skull).scaled(mm_per_unit)
    check_extent(skull)
    rows = drafted_names(skull, on_skull(skull, file, mm_per_unit))
    make_folder(arguments.output.parent)
    write_names(arguments.output, rows)
    print(f"Suggested names for {sum(bool(name) for _, name, _ in rows)} of {len(rows)} points in {arguments.output}.")
    print("Check them against your protocol, fill in the rest, and pass the file to reconstruct with --names.")


def compare(arguments: Namespace) -> None:
    face, truth = read_mesh(arguments.face), read_mesh(arguments.true_skin)
    mm_per_unit = MM_PER_UNIT[arguments.units or infer_units(face)]
    face, truth = face.scaled(mm_per_unit), truth.scaled(mm_per_unit)
    band = read_error_band(arguments.face)
    band = band if band is not None and len(band) == len(face.vertices) else None
    found = comparing.compare(face, truth, *comparing.locate(face, default_model()), band)
    print(f"mean distance     {found.mean_mm:.2f} mm")
    print(f"within {comparing.CLOSE_MM} mm     {found.within_close:.0%}")
    print(f"nose              {found.nose_mm:.2f} mm")
    print(f"95th percentile   {found.p95_mm:.2f} mm")
    if found.covered is not None:
        print(f"within error_mm   {found.covered:.0%}")


def train(arguments: Namespace) -> None:
    # Imported here, so that the other commands do not wait for it.
    from .train import places, training

    assumed = Profile(arguments.assume_sex, arguments.assume_age)
    scale, output = MM_PER_UNIT.get(arguments.units), arguments.output
    options = training.Options(arguments.credit, assumed, arguments.jobs, scale, arguments.keep_work)
    try:
        lines = with_progress(training.train(arguments.folder, output, options))
        print(*lines, f"Wrote {output} and {places.report_beside(output)}", sep="\n")
    except KeyboardInterrupt:
        print("Stopped. The same command resumes.")
        raise SystemExit(130) from None
    finally:
        if output.name and (work := places.work_beside(output)).is_dir():
            print(f"{work} holds individuals' faces. Guard it like the scans, or delete it.")


def _read_skull(path: Path, arguments: Namespace) -> SkullInput:
    """A CT scan settles `arguments.units`."""
    if arguments.units not in (None, "mm") and is_volume(path):
        raise Refusal("A CT scan states its own size, and is read in millimetres. Leave out --units.")
    found = finished(read_skull(path, arguments.series, arguments.threshold))
    if ct := found.ct:
        arguments.units = "mm"
        print(f"Series {ct.series}: {ct.facts}.", "A label map." if ct.labels else f"Bone above {ct.threshold:g}.")
    return found


def _spare_inputs(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    written = {path.resolve() for path in outputs}
    if clash := next((path for path in inputs if path.resolve() in written), None):
        raise Refusal(f"The results would overwrite {clash}, which is an input. Choose another place for -o.")


def _units_of(found: Detection) -> str:
    names = {factor: name for name, factor in MM_PER_UNIT.items()}
    return names.get(found.mm_per_unit, f"about {found.mm_per_unit:.3g} mm each")


def _review_notes(found: Detection) -> tuple[str, ...]:
    marks = found.landmarks
    doubtful = [name for name, trust in zip(marks.names, marks.confidence, strict=True) if trust < DOUBTFUL]
    by_reason: dict[str, list[str]] = {}
    for name, reason in found.absent.items():
        by_reason.setdefault(reason, []).append(name)
    absent = [f"Absent ({reason}): {', '.join(names)}." for reason, names in by_reason.items()]
    return (*absent, *([f"Doubtful, worth a look: {', '.join(doubtful)}."] if doubtful else []))
