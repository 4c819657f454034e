"""Writing a file whole or not at all."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..base import Refusal


@contextmanager
def atomic(path: Path | str) -> Iterator[Path]:
    """Gives a temporary path to write to, which replaces `path` when the block ends without an error."""
    target = Path(path).resolve()
    temporary = target.parent / f".{secrets.token_hex(8)}{target.suffix}"
    try:
        temporary.touch(exist_ok=False)
        if target.is_file():
            # Before any data goes in: a private file stays private, and a read-only one refuses the write.
            shutil.copymode(target, temporary)
        yield temporary
        temporary.replace(target)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_bytes(path: Path | str, data: bytes) -> None:
    with atomic(path) as temporary:
        temporary.write_bytes(data)


def write_text(path: Path | str, text: str) -> None:
    write_bytes(path, text.encode("utf-8"))


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"Cannot make the folder {folder}: {error.strerror}. Choose another place.") from error
