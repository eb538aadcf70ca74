"""Cached outputs are never stale."""

import subprocess
import sys
import time

import nbformat
import psutil
import pytest
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from pkcourse.site import sources
from pkcourse.site.execution import Runner

READ_DOSE = "print(int(open('data/dose.txt').read()))"


def write(book, name, code, prose="Some prose."):
    path = book / "chapters" / name
    nbformat.write(new_notebook(cells=[new_markdown_cell(prose), new_code_cell(code)]), path)
    return path


def runner(book):
    return Runner(book, book / "cache")


@pytest.fixture
def book(tmp_path, monkeypatch):
    (tmp_path / "chapters" / "data").mkdir(parents=True)
    (tmp_path / "chapters" / "data" / "dose.txt").write_text("400", encoding="utf-8")
    (tmp_path / "helper.py").write_text("RATE = 1", encoding="utf-8")
    monkeypatch.setattr(sources, "helper_files", lambda: {"helper.py": tmp_path / "helper.py"})
    return tmp_path


def test_only_a_change_that_could_alter_outputs_reruns_a_notebook(book):
    path = write(book, "one.ipynb", READ_DOSE)
    assert runner(book).executed(path).cells[1].outputs[0].text == "400\n"

    write(book, "two.ipynb", "pass")
    write(book, "one.ipynb", READ_DOSE, prose="New prose.")
    assert runner(book).is_cached(path)
    assert runner(book).executed(path).cells[0].source == "New prose."

    for changed in (path, book / "helper.py", book / "chapters" / "data" / "dose.txt"):
        before = changed.read_bytes()
        changed.write_bytes(before.replace(b"print", b"repr") + b" ")
        assert not runner(book).is_cached(path), changed
        changed.write_bytes(before)
        assert runner(book).is_cached(path)


def test_notebooks_share_no_state_and_a_kernel_that_dies_is_reported(book):
    code = "import matplotlib; print(hasattr(matplotlib, 'mark')); matplotlib.mark = 1"
    for name in "one.ipynb", "two.ipynb":
        assert runner(book).executed(write(book, name, code)).cells[1].outputs[0].text == "False\n"
    with pytest.raises(DeadKernelError):
        runner(book).executed(write(book, "three.ipynb", "import os; os._exit(1)"))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the kernels are Jupyter's own")
def test_a_kernel_ends_when_the_build_is_killed(book):
    note = book / "pid"
    code = f"import os, time; open({str(note)!r}, 'w').write(str(os.getpid())); time.sleep(60)"
    path = write(book, "one.ipynb", code)
    script = "import sys; from pkcourse.site.execution import Path, Runner; "
    script += "book, cache, page = map(Path, sys.argv[1:]); Runner(book, cache).executed(page)"
    with subprocess.Popen([sys.executable, "-c", script, book, book / "cache", path]) as build:
        while not (note.exists() and note.read_text()):
            assert build.poll() is None
            time.sleep(0.1)
        kernel = psutil.Process(int(note.read_text()))
        build.kill()
    assert psutil.wait_procs([kernel], timeout=20)[1] == [] or kernel.status() == "zombie"


def test_a_notebook_cannot_read_an_unlisted_file_and_its_failure_is_not_cached(book):
    (book / "chapters" / "key.txt").write_text("private", encoding="utf-8")
    path = write(book, "one.ipynb", "print(open('key.txt').read())")
    with pytest.raises(CellExecutionError, match="FileNotFoundError"):
        runner(book).executed(path)
    assert not runner(book).is_cached(path)
