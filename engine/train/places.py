"""What training writes beside a model file."""

from pathlib import Path


def report_beside(model: Path) -> Path:
    return model.with_name(f"{model.stem}-report.html")


def work_beside(model: Path) -> Path:
    return model.with_name(f"{model.stem}-work")
