"""Every test here runs with the extension registered, in an empty scene."""

import pytest

import cranioface

bpy = pytest.importorskip("bpy")


@pytest.fixture(scope="session", autouse=True)
def extension():
    cranioface.register()
    yield
    cranioface.unregister()


@pytest.fixture(autouse=True)
def empty_scene(extension):
    bpy.ops.wm.read_homefile(use_empty=True)
