"""Cached outputs are never stale."""

import nbformat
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


def test_a_notebook_cannot_read_an_unlisted_file_and_its_failure_is_not_cached(book):
    (book / "chapters" / "key.txt").write_text("private", encoding="utf-8")
    path = write(book, "one.ipynb", "print(open('key.txt').read())")
    with pytest.raises(CellExecutionError, match="FileNotFoundError"):
        runner(book).executed(path)
    assert not runner(book).is_cached(path)
