"""The lower jaw, closed."""

import numpy as np

from .fields import Block, Wrap, common, rows
from .teeth import LOWER

# The outer surface: the body in level contours from the top down, then the ramus from the bottom up.
SURFACE = rows("""
    0,90,-61 14,85,-61 23.5,72,-60 30.5,59,-57
    0,88,-69 9,86.3,-69 17,81,-69 25.5,71,-68 34.5,57,-64
    0,90,-77 9,87,-77 17,80.5,-77 27.5,69,-75 36.5,55,-71
    0,91,-83 11,88,-84 19,80,-84 28.5,68,-82 37,53,-77
    0,89,-90 12,85.5,-90
    42,39,-69 47,25,-66 49.5,14,-59
    41,46,-55 43.6,33,-53 47.5,15,-47
    43,46,-42 45,31,-40 49.5,12,-34
    45.5,46,-27 47,31,-25 52,13,-19
    47.5,43,-10 53,13,-6
""")
BORDER = rows("""
    0,88,-66 14,84,-66 23,72,-64 30,61,-59.5 37,53,-55 40.5,48,-47 42.5,45.5,-37 44.5,46.5,-27 46,46.5,-17 47,43.5,-8.5
    47,39,-9 47.5,34,-15.5 48.5,27,-19.5 50.5,21,-16.5 52,18,-10 53,14,-5 53,9,-8 52,9,-17 50,12,-30 48,13.5,-43
    48.5,14,-53 48,19,-61.5 46,28,-67 42,40,-72 37,53,-78.5 28.5,68,-84 19,80.5,-88 10,86,-89.8 0,88,-90
""")
THICKNESS = rows("""
    0,88,-64,8 0,89,-81,13.5 18,80,-80,11.5 18,80,-64,9 28,68,-76,11.5 35,56,-60,13 37,54,-73,10
    41,46,-48,8.5 44,33,-62,6.5 48,15,-57,5 46,30,-40,6.5 49,12,-36,6 46,44,-18,3.8 48,29,-23,3.6 52,13,-14,7.5
""")


def add_mandible(grid: Block) -> None:
    box = grid.part((0, 0, -94), (64, 100, 3))
    jaw = Block(box.x, box.ahead, box.z, np.empty_like(box.values))
    wrap = Wrap(48, 41)
    sheet = wrap.surface(jaw, SURFACE)
    thickness = wrap.varying(jaw, THICKNESS)
    inner = -sheet - thickness
    border = wrap.within(jaw, BORDER)
    jaw.values[:] = common(common(sheet, border, thickness * 0.6), common(inner, border, thickness * 0.6), 1)
    jaw.add(LOWER.alveolar_process(jaw, sheet), 3)
    jaw.rod("55,13.7,-6,3.3 49,12.8,-5.4,4.3 42.5,11.7,-5.8,3.4", 4)  # condyle
    jaw.rod("53.5,13.5,-7,3.6 50.5,14,-14,3.2 48,15.5,-24,2.4", 3)  # its neck
    jaw.rod("40,43.5,-42,2 36.3,49,-55,2.8 30,57,-64,2.8 22.5,67,-73,1.5", 3.5)  # oblique line
    jaw.rod("27,71,-70,1.4 23.5,72,-71.5,1.1", 1.5, carve=True)  # mental foramen
    box.add(jaw.values, 0.1)
