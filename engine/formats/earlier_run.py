"""What a run may replace in its folder: the files of an earlier run, as long as nobody has changed them."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..base import Refusal
from .recipe import read_record, sha256_of

RECORD = "case.json"


def signed(record: Mapping[str, Any], files: Mapping[str, Path]) -> dict[str, Any]:
    """The record with a hash of each file, by its name, and of itself."""
    hashes = {name: sha256_of(path) for name, path in files.items() if name != RECORD}
    return {**record, "files": hashes | {RECORD: _own_hash(record)}}


def replaceable(folder: Path, names: Iterable[str]) -> list[Path]:
    """The earlier run's files. Refuses if one was edited, or if any other file has one of these names."""
    try:
        record = read_record(folder / RECORD)
        hashes = dict(record.get("files", {}))
        earlier = [path for path in folder.iterdir() if path.name in hashes]
    except (ValueError, TypeError, OSError):
        record, hashes, earlier = {}, {}, []
    for path in sorted({*earlier, *(folder / name for name in names)}):
        if path.exists() and hashes.get(path.name) != (_own_hash(record) if path.name == RECORD else sha256_of(path)):
            why = "was changed after it was written" if path.name in hashes else "is not from an earlier run"
            raise Refusal(f"{path} {why}, so it is not overwritten. Move it away, or choose another place for -o.")
    return earlier


def _own_hash(record: Mapping[str, Any]) -> str:
    content = {key: value for key, value in record.items() if key != "files"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
