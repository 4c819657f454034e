"""The pictures that show where each landmark lies, loaded when first drawn."""

from functools import cache

from bpy.utils import previews

from ..engine.anatomy.catalogue import picture_of


@cache
def _collection() -> previews.ImagePreviewCollection:
    return previews.new()


def picture_icon(name: str) -> int | None:
    """The icon id of the landmark's picture, if it has one."""
    path, loaded = picture_of(name), _collection()
    if path.name not in loaded and path.is_file():
        loaded.load(path.name, str(path), "IMAGE")
    return loaded[path.name].icon_id if path.name in loaded else None


def release() -> None:
    previews.remove(_collection())
    _collection.cache_clear()
