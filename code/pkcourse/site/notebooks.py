"""Hand Sphinx freshly executed notebooks in place of the stored ones."""

import base64
import os
from concurrent.futures import Future, ThreadPoolExecutor
from html import escape
from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util import logging
from sphinx.util.osutil import relative_uri

from pkcourse.notebooks.cells import has_tag, only_checks, set_run_note
from pkcourse.site.execution import Runner

logger = logging.getLogger(__name__)

HELP = "chapters/handing_in"


class NotebookError(SphinxError):
    category = "A notebook failed"


class FreshNotebooks:
    """Runs notebooks in the background while Sphinx reads the pages that are ready."""

    def __init__(self) -> None:
        self.pool = ThreadPoolExecutor(max_workers=min(os.cpu_count() or 1, 4))
        self.results: dict[str, Future[NotebookNode]] = {}

    def start(self, app: Sphinx, env: BuildEnvironment, names: list[str]) -> None:
        runner = Runner(Path(app.srcdir), Path(app.outdir).parent / "executed")
        paths = {name: Path(env.doc2path(name)) for name in names}
        notebooks = [name for name in names if paths[name].suffix == ".ipynb"]
        stale = {name for name in notebooks if not runner.is_cached(paths[name])}
        # The late labs take longest. Starting from the back leaves none to run alone at the end.
        names.sort(reverse=True)
        names.sort(key=lambda name: name in stale)
        for name in sorted(notebooks, key=names.index):
            if name in stale:
                logger.info("running %s", name)
            self.results[name] = self.pool.submit(runner.executed, paths[name])

    def substitute(self, app: Sphinx, name: str, source: list[str]) -> None:
        if name not in self.results:
            return
        try:
            notebook = self.results.pop(name).result()
        except CellExecutionError as error:
            raise NotebookError(f"{name}.ipynb: {error}") from None
        set_run_note(notebook, _run_line(app, name))
        for cell in notebook.cells:
            if has_tag(cell, "your-turn"):
                cell.metadata.tags = ["your-turn", "remove-input"]  # its output is the task's form
            elif has_tag(cell, "hide-input") and only_checks(cell):
                cell.metadata.tags = ["remove-cell"]
        outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
        for number, output in enumerate(outputs):
            data = output.get("data", {})
            if "text/html" in data:
                output.data = {"text/html": data["text/html"]}
            elif "image/png" in data:
                output.data = {"text/html": _publish_image(app, name, number, output)}
        source[0] = nbformat.writes(notebook)

    def stop(self, app: Sphinx, error: Exception | None) -> None:
        self.pool.shutdown(cancel_futures=True)


def _run_line(app: Sphinx, name: str) -> str:
    download = relative_uri(name, f"_sources/{name}.ipynb")
    more = f' <a href="{relative_uri(name, HELP)}.html">How?</a>' * (HELP in app.env.found_docs)
    return (
        f'<p class="run-line">To run this page, <a href="{download}" download>download its '
        f"notebook</a>, open it in Colab, JupyterLab or VS Code, and choose Run All.{more}</p>"
    )


def _publish_image(app: Sphinx, name: str, number: int, output: NotebookNode) -> str:
    """Save a PNG output and return its tag. myst-nb's own drops the alt text, and is not lazy."""
    details = output.metadata.get("image/png", {})
    if not details.get("alt"):
        logger.warning("A figure has no alt text. Show it with plot.show.", location=name)
    target = f"_images/{name}-{number}.png"
    path = Path(app.outdir, target)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(base64.b64decode(output.data["image/png"]))
    attributes = " ".join(
        f'{key}="{escape(str(details[key]))}"'
        for key in ("alt", "width", "height")
        if key in details
    )
    return f'<img class="plot" loading="lazy" src="{relative_uri(name, target)}" {attributes}>'
