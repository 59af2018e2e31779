"""Every notebook runs, is clean, and is what `sgec/` was exported from."""

import json
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import pytest
from nbdev.test import nbdev_test

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(
    path.relative_to(ROOT) for path in ROOT.glob("nbs/**/*.ipynb") if ".ipynb_checkpoints" not in path.parts
)
HAND_WRITTEN = {"__init__.py", "__main__.py"}


def run_notebook(path):
    with redirect_stdout(StringIO()) as printed:
        nbdev_test.__wrapped__(str(ROOT / path))
    assert "Success." in printed.getvalue()  # nbdev_test also ends quietly when it finds nothing to run


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.relative_to("nbs").as_posix())
def test_notebook_runs(path, start_process):
    if path.stem == "triton_solvers":  # it must choose the interpreter before PyG imports Triton
        pytest.importorskip("triton")
        command = [Path(sys.executable).with_name("nbdev_test"), "--path", ROOT / path]
        assert b"Success." in subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
        return
    process = start_process(run_notebook, path)
    process.join()
    assert process.exitcode == 0


def modules(root):
    files = (path for path in root.glob("sgec/**/*.py") if path.name not in HAND_WRITTEN)
    return {path.relative_to(root): path.read_text(encoding="utf-8") for path in files}


@pytest.fixture
def copy(tmp_path):
    """The notebooks and settings, without the export."""
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs")
    shutil.copy(ROOT / "settings.ini", tmp_path)
    (tmp_path / "sgec").mkdir()
    return tmp_path


def nbdev(command, folder):
    subprocess.run([Path(sys.executable).with_name(command)], cwd=folder, check=True, timeout=120)


def test_export_is_current(copy):
    nbdev("nbdev_export", copy)
    assert modules(ROOT) == modules(copy), "run make sync, and delete the module of a deleted notebook"


def test_notebooks_are_clean(copy):
    nbdev("nbdev_clean", copy)
    changed = [path for path in NOTEBOOKS if (ROOT / path).read_bytes() != (copy / path).read_bytes()]
    assert not changed, "run make sync"


def test_stored_outputs_hold_no_warnings():
    """They would put the author's paths on the site."""
    for path in NOTEBOOKS:
        cells = json.loads((ROOT / path).read_bytes())["cells"]
        assert all(out.get("name") != "stderr" for cell in cells for out in cell.get("outputs", [])), path


def test_first_cell_holds_only_a_title_and_a_summary():
    """nbdev leaves the rest of that cell off the site."""
    for path in NOTEBOOKS:
        lines = json.loads((ROOT / path).read_bytes())["cells"][0]["source"]
        assert [line[:2] for line in lines] == ["# ", "\n", "> "], path


def test_experiments_keep_their_parameters_tag():
    experiments = [path for path in NOTEBOOKS if path.parent.name == "experiments"]
    assert experiments
    for path in experiments:
        cells = json.loads((ROOT / path).read_bytes())["cells"]
        assert sum(cell["metadata"].get("tags") == ["parameters"] for cell in cells) == 1, path
