"""What each command does: read files, call the engine, write files, say what happened."""

from argparse import Namespace
from dataclasses import replace

from .anatomy.profile import Profile
from .anatomy.size import MM_PER_UNIT, check_extent, infer_units
from .base import Refusal
from .example import EXAMPLE_LANDMARKS, EXAMPLE_SKULL
from .fit import compare as comparing
from .fit import reconstruct as fitting
from .formats.landmark_files import read_landmarks
from .formats.mesh_files import read_mesh
from .formats.placing import placed_on
from .formats.results import FACE, LANDMARKS, RECORD, case_record, read_error_band, write_results
from .geometry.mesh import joined
from .geometry.rigid import align
from .model.file import default_model, read_model


def demo(arguments: Namespace) -> None:
    print("The example skull is synthetic: it is no real person's.")
    reconstruct(
        Namespace(**vars(arguments), skull=EXAMPLE_SKULL, landmarks=EXAMPLE_LANDMARKS, mandible=None, units="mm")
    )


def reconstruct(arguments: Namespace) -> None:
    profile = Profile(None if arguments.sex == "unknown" else arguments.sex, arguments.age, arguments.bmi)
    roles = ("skull", "mandible", "landmarks", "model")
    inputs = {role: path for role in roles if (path := getattr(arguments, role))}
    outputs = {(arguments.output / name).resolve() for name in (FACE, LANDMARKS, RECORD)}
    if clash := next((path for path in inputs.values() if path.resolve() in outputs), None):
        raise Refusal(f"The results would overwrite {clash}, which is an input. Choose another folder for -o.")
    if not arguments.landmarks:
        raise Refusal("The skull's landmarks are needed. Give them with --landmarks FILE.")

    model = read_model(arguments.model) if arguments.model else default_model()
    skull = read_mesh(arguments.skull)
    units = arguments.units or infer_units(skull)
    if arguments.mandible:
        skull = joined(skull, read_mesh(arguments.mandible))
    skull = skull.scaled(MM_PER_UNIT[units])
    check_extent(skull)
    landmarks, notes = placed_on(skull, read_landmarks(arguments.landmarks), MM_PER_UNIT[units])
    if not arguments.units:
        notes = (f"The units are taken to be {units}, from the size.", *notes)

    result = fitting.reconstruct(
        skull, landmarks, profile, model=model, method=arguments.method, posture=arguments.posture
    )
    result = replace(result, notes=notes + result.notes)
    write_results(
        arguments.output, result, case_record(result, profile, units, inputs) | {"posture": arguments.posture}
    )
    print(*result.notes, f"Wrote {FACE}, {LANDMARKS} and {RECORD} to {arguments.output}", sep="\n")


def compare(arguments: Namespace) -> None:
    face, truth = read_mesh(arguments.face), read_mesh(arguments.true_skin)
    mm_per_unit = MM_PER_UNIT[arguments.units or infer_units(face)]
    face, truth = face.scaled(mm_per_unit), truth.scaled(mm_per_unit)
    model = default_model()
    average = model.mean_skin.vertices
    if len(face.vertices) < len(average):
        raise Refusal(f"{arguments.face.name} is not a face that Cranioface made. Give the reconstruction first.")
    band = read_error_band(arguments.face)
    found = comparing.compare(
        face,
        truth,
        align(face.vertices[: len(average)], average),
        face.vertices[model.topology.skin_landmarks["pronasale"]],
        band if band is not None and len(band) == len(face.vertices) else None,
    )
    print(f"mean distance     {found.mean_mm:.2f} mm")
    print(f"within {comparing.CLOSE_MM} mm     {found.within_close:.0%}")
    print(f"nose              {found.nose_mm:.2f} mm")
    print(f"95th percentile   {found.p95_mm:.2f} mm")
    if found.covered is not None:
        print(f"within error_mm   {found.covered:.0%}")
