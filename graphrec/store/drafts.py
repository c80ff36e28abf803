"""Writing a file whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from graphrec.errors import StoreError


def check_file_name(path: Path) -> None:
    if path.is_dir():
        raise StoreError(f"{path} is a folder. Name a file in it.")
    if path.exists() and not path.is_file():
        raise StoreError(f"{path} is a pipe or a device. Name a file.")
    if not path.parent.is_dir():
        raise StoreError(f"There is no folder {path.parent} to write {path.name} in.")


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """An empty file, which takes the place and permissions of `path` if the block ends well."""
    check_file_name(path)
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        draft.touch()
        if path.exists():
            shutil.copymode(path, draft)
        yield draft
        draft.replace(path)
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
