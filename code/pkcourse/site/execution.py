"""Run notebooks for the site, and remember outputs until something they depend on changes."""

import hashlib
import json
import os
import shutil
import sys
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from pkcourse.lesson.claims import CHECK_CLAIMS
from pkcourse.notebooks.cells import code_cells
from pkcourse.site import sources
from pkcourse.site.kernels import ONE_CORE, kernel_manager

CELL_TIMEOUT_SECONDS = 600
KERNEL_SETTINGS = {"PKFORECAST_SITE": "1", CHECK_CLAIMS: "1", **ONE_CORE}


class Runner:
    """Gives a book's notebooks with fresh outputs.

    A notebook runs in an empty folder that holds only the book's data files. Its outputs can
    therefore depend on just its own code, those files, the helper and the installed libraries,
    and the cache is keyed on the contents of all four.
    """

    def __init__(self, book: Path, cache: Path) -> None:
        self.book = book
        self.cache = cache
        self.data = sources.data_files(book)
        inputs = sources.helper_files() | self.data
        self.surroundings = [
            sys.version,
            sorted({f"{library.name} {library.version}" for library in distributions()}),
            {name: _digest(path.read_bytes()) for name, path in inputs.items()},
        ]

    def is_cached(self, path: Path) -> bool:
        return self._entry(path, nbformat.read(path, as_version=4)).is_file()

    def executed(self, path: Path) -> NotebookNode:
        notebook = nbformat.read(path, as_version=4)
        entry = self._entry(path, notebook)
        if not entry.is_file():
            self._run(path, notebook)
            _replace_entry(entry, json.dumps([cell.outputs for cell in code_cells(notebook)]))
        outputs = json.loads(entry.read_text(encoding="utf-8"))
        for cell, cell_outputs in zip(code_cells(notebook), outputs, strict=True):
            cell.outputs = nbformat.from_dict(cell_outputs)
        notebook.metadata.pop("widgets", None)  # It would pull in scripts from other hosts.
        return notebook

    def _entry(self, path: Path, notebook: NotebookNode) -> Path:
        code = [(cell.source, cell.metadata.get("tags")) for cell in code_cells(notebook)]
        key = _digest(json.dumps([self.surroundings, code]).encode())
        return self.cache / sources.page_name(self.book, path) / f"{key}.json"

    def _run(self, path: Path, notebook: NotebookNode) -> None:
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            for name, source in self.data.items():
                Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, Path(scratch, name))
            folder = scratch / path.parent.relative_to(self.book)
            folder.mkdir(parents=True, exist_ok=True)
            client = NotebookClient(
                notebook,
                kernel_manager(),
                timeout=CELL_TIMEOUT_SECONDS,
                record_timing=False,
                store_widget_state=False,
                shutdown_kernel="immediate",  # a tidy exit takes half a second, and saves nothing
            )
            settings = os.environ | KERNEL_SETTINGS
            client.execute(
                cwd=str(folder), env=settings, transport_encryption="auto", cleanup_kc=True
            )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _replace_entry(entry: Path, text: str) -> None:
    """Keep one entry for each notebook, and never a half-written one."""
    shutil.rmtree(entry.parent, ignore_errors=True)
    entry.parent.mkdir(parents=True, exist_ok=True)
    draft = entry.with_suffix(".draft")
    draft.write_text(text, encoding="utf-8")
    draft.replace(entry)
