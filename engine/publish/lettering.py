"""Text on pictures, in whichever of several fonts has each letter."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from PIL import ImageDraw, ImageFont

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont
INK = (25, 25, 25)
_IN_NO_FONT = "\U0010fffd"


@lru_cache(maxsize=64)
def _font(path: Path | None, size: int) -> Font:
    return ImageFont.truetype(path, size) if path else ImageFont.load_default(size)


@lru_cache(maxsize=4096)
def _has(path: Path, letter: str) -> bool:
    own, missing = (_font(path, 24).getmask(each) for each in (letter, _IN_NO_FONT))
    return letter == " " or bytes(own) != bytes(missing)


class Lettering:
    """Without `fonts`, Pillow's own serves, which is enough for our labels and not for a user's text."""

    def __init__(self, fonts: Sequence[Path] = ()) -> None:
        self._fonts = fonts

    def _runs(self, text: str, size: int) -> list[tuple[str, Font]]:
        paths: list[Path | None] = []
        for letter in text:
            # Spaces, accents, digits and stops stay with the letter before, so that a phrase is shaped as a whole.
            joins = paths and paths[-1] and not letter.isalpha() and _has(paths[-1], letter)
            found = (path for path in self._fonts if _has(path, letter))
            paths.append(paths[-1] if joins else next(found, next(iter(self._fonts), None)))
        runs = groupby(zip(text, paths, strict=True), key=lambda pair: pair[1])
        return [("".join(letter for letter, _ in run), _font(path, size)) for path, run in runs]

    def width(self, text: str, size: int) -> float:
        return sum(font.getlength(run) for run, font in self._runs(text, size))

    def wrapped(self, text: str, size: int, width: float) -> list[str]:
        """Lines no wider than `width`, broken at a space where there is one."""
        lines, line = [], ""
        for letter in " ".join(unicodedata.normalize("NFC", text).split()):
            line += letter
            if len(line) > 1 and self.width(line, size) > width:
                full, _, line = line.rpartition(" ") if " " in line else (line[:-1], "", letter)
                lines.append(full)
        return [*lines, line] if line else lines

    def write(self, draw: ImageDraw.ImageDraw, middle: float, baseline: float, text: str, size: int) -> None:
        """One line, centred."""
        left = middle - self.width(text, size) / 2
        direction = next((kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL")), "L")
        for run, font in self._runs(text, size)[:: 1 if direction == "L" else -1]:
            draw.text((left, baseline), run, INK, font, anchor="ls")
            left += font.getlength(run)
