"""Writing a file so that it is never seen half written."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from dbmine.core.errors import DbmineError


@contextlib.contextmanager
def draft_of(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A path of the same name to write to. Its file becomes `path` if the block succeeds, and else is deleted."""
    given = Path(path).expanduser()
    if given.is_dir():
        raise DbmineError(f"cannot write {path}: it is a folder")
    is_stream = given.exists() and not given.is_file()  # a pipe or a device cannot be replaced
    target = given.resolve()
    if not (is_stream or target.parent.is_dir()):
        raise DbmineError(f"cannot write {path}: there is no folder {target.parent}")
    with tempfile.TemporaryDirectory(prefix=".dbmine-", dir=None if is_stream else target.parent) as folder:
        draft = Path(folder) / given.name
        yield draft
        if is_stream:
            with draft.open("rb") as saved, given.open("wb") as stream:
                shutil.copyfileobj(saved, stream)
            return
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
