"""A copy of a notebook that carries the helper and the data, so that it needs no set-up."""

import base64
from collections.abc import Mapping
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from pkcourse.notebooks.cells import RUN_NOTE, code_cells, set_run_note

# Beside pkforecast, the parts of pkcourse that a notebook can import.
FOR_STUDENTS = (
    "__init__.py", "bank/", "diagrams/", "draw.py", "exercise/", "lesson/", "practice/",
    "turns/", "ward/", "worked_numbers.",
)  # fmt: skip
# For encodings, tables and progress bars: pure Python, and used only if the kernel has none.
LIBRARIES = ("beautifulsoup4", "soupsieve", "tabulate", "tqdm", "typing_extensions")
HOW_TO_RUN = (
    f"{RUN_NOTE} Choose Run All. The folded cell below unpacks the course's helper, so there is "
    "nothing to install. Then change any input in capitals, and try the cells marked *Your turn*."
)
# Colab folds a cell that starts with a title, if its metadata asks for the form view.
SETUP = """# @title Set-up: run this first. It unpacks the course's helper into a temporary folder.
def _unpack(packed):
    import atexit, base64, io, os, shutil, sys, tempfile, zipfile

    if sys.version_info < (3, 11):
        raise SystemExit("This notebook needs Python 3.11 or later. Colab has it.")
    folder = tempfile.mkdtemp(prefix="pkforecast-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(packed)))
    for name in archive.namelist():
        if not name.startswith("data/"):
            archive.extract(name, folder)
        elif not os.path.exists(name):  # the notebook's own data go beside it
            archive.extract(name)
    sys.path.insert(0, folder)
    sys.path.append(os.path.join(folder, "libraries"))


_unpack("{packed}")"""


def pack(helper: Mapping[str, Path], data: Mapping[str, Path]) -> str:
    """Zip the `helper` files that students need, and the book's `data` files, as text."""
    wanted = ("pkforecast/", *(f"pkcourse/{part}" for part in FOR_STUDENTS))
    files = {n: path for n, path in helper.items() if n.startswith(wanted) and "/static/" not in n}
    files |= {f"data/{path.name}": path for path in data.values()}
    for library in LIBRARIES:
        for file in distribution(library).files or []:
            if file.suffix == ".py" or file.name.startswith("LICENSE"):
                files[f"libraries/{file}"] = Path(file.locate())
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, path in files.items():
            archive.writestr(ZipInfo(name), path.read_bytes(), ZIP_DEFLATED)  # with a fixed date
    return base64.b64encode(packed.getvalue()).decode("ascii")


def standalone(path: Path, packed: str) -> NotebookNode:
    """The notebook at `path`, with a folded first code cell that unpacks what `pack` made."""
    notebook = nbformat.read(path, as_version=4)
    set_run_note(notebook, HOW_TO_RUN)
    folded = {"jupyter": {"source_hidden": True}, "cellView": "form"}
    for cell in code_cells(notebook):
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata.update(folded)
    setup = new_code_cell(SETUP.format(packed=packed), id="set-up", metadata=folded)
    notebook.cells.insert(1, setup)
    return notebook
