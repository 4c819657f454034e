"""The lower jaw, closed."""

import numpy as np

from .fields import Block, Wrap, common, rows
from .teeth import LOWER

# The outer surface: the body in level contours from the top down, then the ramus from the bottom up.
SURFACE = rows("""
    0,90,-61 14,85,-61 23.5,72,-60 30.5,59,-57
    0,88,-69 9,86.3,-69 17,81,-69 25.5,71,-68 34.5,57,-64
    0,90.3,-77 9,87.5,-77 17,81,-77 27.5,69,-75 36.5,55,-71
    0,91.5,-83 11,88.3,-84 19,80,-84 28.5,68,-82 37,53,-77
    0,88.5,-90 12,85,-90
    42,39,-69 46.5,25,-66 48.5,14,-59
    40.5,46,-55 44,33,-53 47.5,15,-47
    42,46,-42 45.5,31,-40 49.5,12,-34
    45,46,-27 48,30,-25 52,13,-19
    47.5,43,-10 53,13,-6
""")
BORDER = rows("""
    0,88,-66 14,84,-66 23,72,-63 30,60,-57.5 37,53,-53 40.5,48,-46 42.5,46,-37 44.5,46.5,-27 46,46,-17 47,43,-9.5
    47,39.5,-11.5 47.5,35,-18.5 48.5,28,-22 50.5,21.5,-18 52,18,-10 53,14,-5 53,9,-8 52,9,-18 50,11,-31 48,12,-44
    48.5,13,-54 48,18,-61.5 46,27,-66 42,39,-70.5 37,53,-77.5 28.5,68,-84 19,80.5,-88 10,86,-89.7 0,88,-89.7
""")
THICKNESS = rows("""
    0,88,-64,8 0,89,-81,14 18,80,-80,12 18,80,-64,9 28,68,-76,11.5 35,56,-60,13 37,54,-73,10 41,46,-48,8.5 44,33,-62,6.5
    48,15,-57,5 46,30,-40,6.5 49,12,-36,6 46,44,-18,3.8 48,29,-23,3.6 52,13,-14,7.5
""")


def add_mandible(grid: Block) -> None:
    box = grid.part((0, 0, -94), (64, 100, 3))
    jaw = Block(box.x, box.ahead, box.z, np.empty_like(box.values))
    wrap = Wrap(48, 41)
    sheet = wrap.surface(jaw, SURFACE)
    inner = -sheet - wrap.varying(jaw, THICKNESS)
    border = wrap.within(jaw, BORDER)
    jaw.values[:] = common(common(sheet, border, 4.5), common(inner, border, 4), 1)
    jaw.add(LOWER.alveolar_process(jaw, sheet), 3)
    jaw.rod("55.5,13.7,-6,3.7 49,12.8,-5.6,4.4 42.5,11.7,-6,3.6", 5)  # condyle
    jaw.rod("27,72,-70.5,1.7 23.5,71.5,-71.5,1.4", 1.2, carve=True)  # mental foramen
    box.add(jaw.values, 0.1)
