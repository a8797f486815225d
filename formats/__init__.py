"""Load and save circuits, and read rows of inputs."""

from .json_schema import schema
from .listing import catalogue
from .resolve import FILE_FORMATS, load, save
from .rows import read_rows

__all__ = ["FILE_FORMATS", "catalogue", "load", "read_rows", "save", "schema"]
