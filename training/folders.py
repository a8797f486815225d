"""A folder of saved runs holds those of one job, and no earlier job's are lost."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from ..base import CircuitError
from ..base.errors import counted, notices
from ..base.files import FilePath, unused, writing

_RUN = re.compile(r"(same|dense|hidden(-\d+)+)(_(rate|init-scale)-[-+.\de]+)*_\d+\.json")


def check_folder(folder: FilePath) -> None:
    with writing(folder):
        nearest = next(path for path in [Path(folder), *Path(folder).parents] if path.exists())
        if not nearest.is_dir():
            raise CircuitError(f"{nearest} is a file; name a folder for the runs")


def runs_in(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*.json") if _RUN.fullmatch(path.name)]


def set_aside(folder: Path, in_use: Iterable[FilePath]) -> None:
    """Move the runs in a folder to a new one inside it. Those that this job has read stay."""
    staying = {os.path.realpath(path) for path in in_use}
    if older := [path for path in runs_in(folder) if os.path.realpath(path) not in staying]:
        (aside := unused(folder / "earlier")).mkdir()
        notices.info("Moving %s from before to %s.", counted(len(older), "run"), aside)
        for path in older:
            path.rename(aside / path.name)
