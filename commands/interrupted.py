"""Where a job writes after Ctrl-C, so that its part of a result never replaces a whole one."""

from pathlib import Path

from ..base.errors import notices
from ..base.files import unused


def spared(name: str | None, taken: list[str | None]) -> str | None:
    """Return where an interrupted job may write: `good.interrupted.json`, if `good.json` exists."""
    if name in (None, "-") or not ((path := Path(name)).is_file() and path.stat().st_size):
        return name
    other = unused(path.with_stem(f"{path.stem}.interrupted"), taken, path.suffix)
    taken.append(str(other))
    return instead(name, other)


def instead(name: str, other: Path) -> str:
    notices.info("Kept %s as it was. What has finished goes to %s.", name, other)
    return str(other)
