"""Builds the default model from the CC0 MakeHuman head and published tables. See docs/synthetic-head.md."""

from .assemble import build

__all__ = ["build"]
