"""A small head whose left differs from its right, and DICOM files of it that are full of names."""

import numpy as np
import pydicom
from pydicom import uid

NAME = "Quillfeather"
UID_ROOT = "1.2.826.0.1.3680043.8.498.7355608"
SECRETS = (NAME, UID_ROOT, "19470312")
RADIUS = 24.0
# In millimetres towards the left, the back and the top: the far ends of a knob on the left, the nose and the jaw.
LOW, HIGH = np.array([-26.0, -33.0, -44.0]), np.array([36.0, 26.0, RADIUS])
AXIAL = np.array([[0.0, 2.0, 0.0], [1.6, 0.0, 0.0]])  # from row to row, and from column to column
SHAPE = (48, 56)


def head(points, flesh=True, bone=True):
    """Hounsfield units at points (..., 3). The threshold of 300 lies on the bone's surface."""

    def ball(centre, radius):
        return np.linalg.norm(points - centre, axis=-1) - radius

    x, y, z = np.moveaxis(points, -1, 0)
    jaw = np.hypot(np.hypot(x, y) - 20, z + 38) - 6
    parts = [ball((0, 0, 0), RADIUS), ball((28, 0, 0), 8), ball((0, -26, 0), 7), jaw, ball((-28, -26, 20), 3)]
    share = np.clip(0.5 - np.min(parts, axis=0) / 5, 0, 1) * bone
    if not flesh:
        return -1000 + 1600 * share
    return np.where(ball((0, 0, -8), 52) < 0, 600 * share, -1000)


def sampled(origins, axes=AXIAL, shape=SHAPE, field=head):
    rows, columns = np.mgrid[: shape[0], : shape[1]]
    return field(origins[:, None, None] + rows[..., None] * axes[0] + columns[..., None] * axes[1])


def stack_at(heights, axes=AXIAL, shape=SHAPE, along=(0, 0, 1)):
    return np.outer(heights, along) - np.array(shape) @ axes / 2


EVEN = stack_at(np.arange(-52, 34, 2.0))


def dataset(stored, number=1, **fields):
    data = pydicom.Dataset()
    data.file_meta = pydicom.dataset.FileMetaDataset()
    data.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    data.SOPClassUID, data.SOPInstanceUID = uid.CTImageStorage, f"{UID_ROOT}.9"
    data.PatientName = data.PatientID = data.SeriesDescription = data.InstitutionName = NAME
    data.PatientBirthDate, data.Modality = SECRETS[2], "CT"
    data.SeriesInstanceUID, data.SeriesNumber = f"{UID_ROOT}.{number}", number
    data.set_pixel_data(stored, "MONOCHROME2", 16, generate_instance_uid=False)
    data.update(fields)
    return data


def place(origin, axes):
    sizes = np.linalg.norm(axes, axis=1)
    return {
        "ImagePositionPatient": origin.round(5).tolist(),
        "ImageOrientationPatient": (axes / sizes[:, None])[::-1].ravel().round(7).tolist(),
        "PixelSpacing": sizes.round(6).tolist(),
    }


def write_series(folder, origins=EVEN, axes=AXIAL, shape=SHAPE, field=head, number=1, slope=1, **fields):
    """Files without a suffix, named and numbered in no order. Returns their paths, in the order of `origins`."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for origin, label in zip(origins, np.random.default_rng(0).permutation(len(origins)), strict=True):
        stored = ((sampled(origin[None], axes, shape, field)[0].round() + 1024) / slope).astype(np.uint16)
        rescale = {"RescaleSlope": slope, "RescaleIntercept": -1024, "InstanceNumber": int(label)}
        paths.append(folder / f"{NAME}.{number}.{label}")
        dataset(stored, number, **place(origin, axes) | rescale | fields).save_as(paths[-1], enforce_file_format=True)
    return paths


def compress(path, syntax):
    """Rewrites a file in a transfer syntax, by GDCM's name for it."""
    import gdcm

    reader, change, writer = gdcm.ImageReader(), gdcm.ImageChangeTransferSyntax(), gdcm.ImageWriter()
    reader.SetFileName(str(path))
    assert reader.Read()
    change.SetTransferSyntax(gdcm.TransferSyntax(getattr(gdcm.TransferSyntax, syntax)))
    change.SetInput(reader.GetImage())
    assert change.Change()
    plain = pydicom.dcmread(path)
    writer.SetFileName(str(path))
    writer.SetFile(reader.GetFile())
    writer.SetImage(change.GetOutput())
    assert writer.Write()
    packed = pydicom.dcmread(path)
    assert packed.file_meta.TransferSyntaxUID.is_compressed
    plain.file_meta.TransferSyntaxUID, plain["PixelData"] = packed.file_meta.TransferSyntaxUID, packed["PixelData"]
    plain.save_as(path)


def leaks(data):
    return [secret for secret in SECRETS if secret.lower().encode() in data.lower()]
