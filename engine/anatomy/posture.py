"""What lying down does to the face."""

from typing import Literal

Posture = Literal["upright", "supine"]

# Mean tissue depth lying down minus upright, in 63 adults measured both ways by ultrasound.
# Computed from Stephan and Preisler's records in the C-Table, version 2018.0 (Stephan 2017).
SUPINE_MINUS_UPRIGHT_MM = {
    "metopion": 0.28,
    "glabella": -0.12,
    "nasion": -0.29,
    "rhinion": 0.1,
    "mid_philtrum": -0.22,
    "supramentale": -0.37,
    "pogonion": -0.29,
    "menton": -0.43,
    "mid_supraorbital": 0.28,
    "mid_infraorbital": 0.65,
    "gonion": 1.04,
    "zygion": 1.01,
    "mid_ramus": 1.47,
    "mid_mandibular_border": -1.07,
}
