"""The landmarks of a face scan, in placing order. They lie on skin, so `alare` here is not the skull's."""

from .catalogue import canonical, sided_spellings, squashed

_SITES = (
    ("pronasale", False, "The tip of the nose."),
    ("endocanthion", True, "The inner corner of the eye, where the lids meet."),
    ("exocanthion", True, "The outer corner of the eye, where the lids meet."),
    ("sellion", False, "The deepest point of the root of the nose, on the midline."),
    ("subnasale", False, "Where the base of the nose meets the upper lip, on the midline."),
    ("alare", True, "The outermost point of the wing of the nose."),
    ("alar_groove", True, "Where the wing of the nose meets the cheek."),
    ("cheilion", True, "The corner of the mouth."),
    ("labrale_superius", False, "The upper edge of the red of the upper lip, on the midline."),
    ("stomion", False, "Where the lips meet, on the midline."),
    ("labrale_inferius", False, "The lower edge of the red of the lower lip, on the midline."),
    ("sublabiale", False, "The deepest point between the lower lip and the chin."),
    ("palpebrale_superius", True, "The highest point of the edge of the upper lid."),
    ("palpebrale_inferius", True, "The lowest point of the edge of the lower lid."),
    ("tragion", True, "The notch just above the tragus of the ear."),
    ("superaurale", True, "The highest point of the ear."),
    ("subaurale", True, "The lowest point of the ear lobe."),
    ("preaurale", True, "The front of the ear, where it joins the head."),
    ("postaurale", True, "The hindmost point of the rim of the ear."),
)

SKIN_DEFINITIONS = {
    stem + side: definition
    for stem, bilateral, definition in _SITES
    for side in (("_left", "_right") if bilateral else ("",))
}
_SPELLINGS = {
    spelling: name
    for stem, bilateral, _ in _SITES
    for spelling, name in (sided_spellings(squashed(stem), stem) if bilateral else [(squashed(stem), stem)])
}


def skin_name(text: str) -> str | None:
    """The skin landmark that `text` spells, if any."""
    name = _SPELLINGS.get(squashed(text)) or canonical(text)
    return name if name in SKIN_DEFINITIONS else None


def skin_label(name: str) -> str:
    """The name as people read it: "Alar groove (left)"."""
    return name.replace("_left", " (left)").replace("_right", " (right)").replace("_", " ").capitalize()
