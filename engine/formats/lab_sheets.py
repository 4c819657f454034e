"""A lab's sheets of tissue depths, sex, age and build, in any of their usual shapes."""

import csv
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from ..anatomy.catalogue import SIDE_WORDS, catalogue, name_or_id, squashed
from ..base import Refusal
from .depth_files import LEAST_DEEPEST_MM, MOST_DEPTH_MM, OPTIONAL_COLUMNS, REQUIRED_COLUMNS, depth_site
from .lab_records import UNKNOWN, Record, key_of
from .mesh_files import MESH_SUFFIXES
from .reading import read_text
from .sheets import MM_PER_UNIT, Headings, Row, Sheet, parse_sheet, plain_heading

_WHO = ("subject", "case", "person", "patient", "participant", "individual", "scan", "head", "specimen", "file")
_IDS = ("id", *(who + end for who in _WHO for end in ("", "id", "no", "number", "name", "code")))
_FACTS = {
    "sex": (*OPTIONAL_COLUMNS["sex"], "sex(m/f)", "sex(f/m)", "gender(m/f)", "gender(f/m)"),
    "posture": ("posture", "position"),
    "age": ("age", *(form for unit in ("years", "yrs", "yr", "y") for form in (f"age{unit}", f"age({unit})"))),
    "bmi": ("bmi", "bodymassindex", "bmi(kg/m2)", "bmi(kg/m^2)", "bmikg/m2"),
    "height": ("height", "stature", "bodyheight"),
    "weight": tuple(
        stem + unit
        for stem in ("weight", "mass", "bodyweight", "bodymass")
        for unit in ("", "kg", "(kg)", "[kg]", "lb", "lbs", "(lb)", "(lbs)")
    ),
}
_NUMBERS = ("age", "bmi", "height", "weight", "depth")
_LONG = {
    "landmark": tuple(heading for heading in REQUIRED_COLUMNS["landmark"] if heading != "name"),
    "depth": (*REQUIRED_COLUMNS["depth"], "value"),
    "side": OPTIONAL_COLUMNS["side"],
}


def read_lab_sheet(path: Path, records: Mapping[str, Record], owner: Record | None) -> list[str]:
    """Enter a sheet into the `records`, which go by `key_of` their ids. Returns what the user should know.

    A sheet has a row per person, a row per person and landmark, or a row per landmark. The last has a column
    per person, or belongs to one `owner`.
    """
    text, sites = read_text(path), _site_headings()
    columns = {**_FACTS, **_LONG, **sites}
    if _has(text, {"id": _IDS}):
        return _by_person(parse_sheet(text, path.name, {"id": _IDS}, columns, (*_NUMBERS, *sites)), text, records)
    landmark = {"landmark": REQUIRED_COLUMNS["landmark"]}
    if owner is not None and _has(text, REQUIRED_COLUMNS):
        with owner.reading():
            sheet = parse_sheet(text, path.name, REQUIRED_COLUMNS, {"side": _LONG["side"]}, ("depth",))
            return _by_landmark(sheet, {"depth": owner})
        return []
    if _has(text, {"id": ("name",)}) and any(_has(text, {fact: _FACTS[fact]}) for fact in _FACTS):
        return _by_person(parse_sheet(text, path.name, {"id": ("name",)}, columns, (*_NUMBERS, *sites)), text, records)
    if _has(text, landmark):
        cells = {cell for separator in ",;\t|" for line in text.splitlines()[:50] for cell in line.split(separator)}
        people = defaultdict(list)
        for cell in cells:
            if key_of(heading := plain_heading(cell.strip(' "'))[0]) in records:
                people[key_of(heading)].append(heading)
        sheet = parse_sheet(text, path.name, landmark, {"side": _LONG["side"], **people}, people)
        if found := {key: records[key] for key in people if key in sheet.headings}:
            return _by_landmark(sheet, found)
    if any(_has(text, {column: columns[column]}) for column in ("sex", "age", "bmi", "depth", "nasion")):
        raise Refusal(f"{path.name} does not say whose values it holds. Head the column of names 'id'.")
    return [f"{path.name} was not read: it has no column headed id."]


def _has(text: str, required: Headings) -> bool:
    """Whether a line near the top has these headings."""
    lines = [line for line in text[:100_000].splitlines() if line.strip(",;\t| ")][:20]
    return any(
        all(headings & {*accepted} for accepted in required.values())
        for separator in ",;\t|"
        for headings in ({plain_heading(cell.strip(' "'))[0] for cell in line.split(separator)} for line in lines)
    )


@cache
def _site_headings() -> Headings:
    """The headings under which each landmark's depth may stand. Here `id` is the person, not infradentale."""
    sides = [word for words in SIDE_WORDS.values() for word in words]
    headings: dict[str, set[str]] = defaultdict(set)
    for site in catalogue().values():
        for stem in (plain_heading(text)[0] for text in (site.id, site.label, *site.synonyms)):
            for form in (stem, *(each for side in sides for each in (stem + side, side + stem, f"{stem}({side})"))):
                if (name := name_or_id(form)) and form not in _IDS:
                    headings[name] |= {form, f"{form}depth", f"depth{form}"}
    return headings


def _by_person(sheet: Sheet, text: str, records: Mapping[str, Record]) -> list[str]:
    sites = [column for column in sheet.headings if column in _site_headings()]
    _check_unit(sheet, [*sites, "depth"])
    strangers: dict[str, None] = {}
    unknown: dict[str, None] = {}
    for row in sheet.rows:
        who = Path(row["id"]).stem if Path(row["id"]).suffix.lower() in MESH_SUFFIXES else row["id"]
        if (record := records.get(key_of(who))) is None:
            strangers[who or f"line {row.line}"] = None
            continue
        with record.reading():
            _enter_facts(sheet, row, record)
            for name in sites:
                _enter_depth(sheet, row, name, name, record)
            if row["landmark"] and (site := depth_site(sheet, row)):
                _enter_depth(sheet, row, "depth", site, record)
            elif row["landmark"]:
                unknown[row["landmark"]] = None
    return [
        *_listed(sheet, "no mesh is named", list(strangers)),
        *_listed(sheet, "left out, as not known landmarks:", list(unknown)),
        *_listed(sheet, "columns not read:", _unread(sheet, text)),
    ]


def _by_landmark(sheet: Sheet, people: Mapping[str, Record]) -> list[str]:
    _check_unit(sheet, list(people))
    unknown = []
    for row in sheet.rows:
        if (name := depth_site(sheet, row)) is None:
            unknown.append(row["landmark"])
            continue
        for column, record in people.items():
            with record.reading():
                _enter_depth(sheet, row, column, name, record)
    return _listed(sheet, "left out, as not known landmarks:", unknown)


def _enter_facts(sheet: Sheet, row: Row, record: Record) -> None:
    where = f"{sheet.name}, line {row.line}"
    for fact in ("sex", "posture"):
        record.state_word(fact, row[fact], where)
    heading = sheet.headings.get("weight", "")
    units = {"height": sheet.units.get("height"), "weight": next((u for u in ("kg", "lb") if u in heading), None)}
    for fact in ("age", "bmi", "height", "weight"):
        if row[fact].casefold() not in UNKNOWN:
            value = sheet.number(row, fact)
            record.state(fact, (value, units[fact]) if fact in units else value, where)


def _enter_depth(sheet: Sheet, row: Row, column: str, name: str, record: Record) -> None:
    if row[column].casefold() in UNKNOWN or (depth := sheet.number(row, column)) is None:
        return
    depth *= MM_PER_UNIT[sheet.units.get(column, "mm")]
    if not 0 < depth <= MOST_DEPTH_MM:
        raise sheet.refusal(
            row, f"a depth of {row[column]!r} is not above 0 and within {MOST_DEPTH_MM:g} mm. Correct or clear it."
        )
    record.state_depth(name, depth, f"{sheet.name}, line {row.line}")


def _check_unit(sheet: Sheet, columns: list[str]) -> None:
    depths: list[float] = []
    for row in sheet.rows:
        for column in set(columns) - set(sheet.units):
            with Record().reading():
                depths += filter(None, [sheet.number(row, column)])
    if len(depths) >= 5 and max(depths) < LEAST_DEEPEST_MM:
        raise Refusal(
            f"No depth in {sheet.name} passes {max(depths):g}, too thin for millimetres. "
            "State the unit in the headings, as in 'nasion (cm)'."
        )


def _unread(sheet: Sheet, text: str) -> list[str]:
    for cells in csv.reader(text.splitlines(), delimiter=sheet.separator, skipinitialspace=True):
        headings = {cell: squashed(plain_heading(cell.strip())[0]) for cell in cells if cell.strip()}
        if squashed(sheet.headings["id"]) in headings.values():
            read = {squashed(heading) for heading in sheet.headings.values()}
            return [cell for cell, heading in headings.items() if heading.replace("²", "2") not in read]
    return []


def _listed(sheet: Sheet, what: str, names: list[str], most: int = 12) -> list[str]:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return [f"{sheet.name}: {what} {', '.join(names[:most])}{more}."] if names else []
