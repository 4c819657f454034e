"""How exactly a landmark can be placed.

A click fixes the bone's surface well, but where on that surface a smooth bulge peaks is a matter of opinion.
The figures are our own estimates, by the kind of definition.
"""

from .landmarks import stem_of

ACROSS_SD_MM = 1.2  # at right angles to the bone

_ALONG_SD_MM = {
    12.0: "vertex opisthocranion euryon",
    7.0: "bregma inion metopion frontal_eminence supraglabella",
    4.0: "zygion mid_masseter mid_ramus occlusal_line mid_mandibular_border supra_m2 infra_m2 inferior_malar "
    "lateral_orbit mental_tubercle supraglenoid gonion mastoidale",
    2.5: "glabella mid_supraorbital mid_infraorbital lateral_glabella lateral_nasal alar_curvature nasolabial_ridge "
    "supra_canine infra_canine mid_lateral_orbit supramentale pogonion gnathion menton mid_nasal",
}
_BY_STEM = {stem: sd for sd, stems in _ALONG_SD_MM.items() for stem in stems.split()}
_SHARP_SD_MM = 1.8  # sutures, rims and tips


def along_sd_mm(name: str) -> float:
    """The standard deviation of a placement along the surface."""
    return _BY_STEM.get(stem_of(name), _SHARP_SD_MM)
