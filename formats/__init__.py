"""Load and save circuits, and read rows of inputs."""

from .json_schema import schema
from .resolve import FILE_FORMATS, load, save

__all__ = ["FILE_FORMATS", "load", "save", "schema"]
