"""`sgec reproduce`, through papermill and a real kernel."""

import json
import os
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from sgec.cli import main

COLUMNS = ["method", "dataset", "protocol", "mean", "std", "runs", "budget", "published"]


def arguments(folder, methods, seeds):
    return [
        "reproduce",
        "table1",
        "--budget=smoke",
        f"--methods={methods}",
        f"--seeds={seeds}",
        f"--out={folder}",
    ]


def records(folder):
    return {path.name: path.read_bytes() for path in folder.glob("runs/*/[!.]*.json")}


def heed_interrupts():
    """A process started in the background inherits an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_an_interrupted_table_goes_on_and_a_failed_run_loses_no_other(tmp_path, capsys):
    command = [sys.executable, "-m", "sgec", *arguments(tmp_path, "dgi,raw", 500)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_interrupts) as process:
        deadline = time.monotonic() + 200
        while len(records(tmp_path)) < 2 and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.05)
        os.kill(process.pid, signal.SIGINT)
        assert "repeat the command" in process.communicate(timeout=60)[1] and process.returncode == 130
    before = records(tmp_path)
    assert len(before) >= 2 and not (tmp_path / "table1.csv").exists()

    (tmp_path / "runs/digits/gca.classification.0.damaged.json").write_text("{")
    assert main(arguments(tmp_path, "dgi,gca,grace", 1)) == 1
    printed = capsys.readouterr().err
    assert "gca on digits, seed 0" in printed.splitlines()[-1]
    assert "grace on digits" in printed and "dgi on digits" not in printed
    assert before.items() < records(tmp_path).items()

    table = pd.read_csv(tmp_path / "table1.csv")
    assert (list(table), list(table["method"])) == (COLUMNS, ["dgi", "grace"])
    (dgi,) = (json.loads(text) for name, text in before.items() if name.startswith("dgi.classification.0."))
    assert table["mean"][0] == round(dgi["result"]["scores"][0]["accuracy"], 4)


@pytest.mark.parametrize(
    "mistake, cause",
    [
        (["table4"], "unknown experiment 'table4'"),
        (["all", "--methods", "sgec", "grase"], "unknown method 'grase'"),
        (["table1", "--datasets", "cora,texsa"], "Did you mean 'texas'"),
        (["all", "--device", "abacus"], "device 'abacus' is not available"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(tmp_path, capsys, mistake, cause):
    assert main(["reproduce", *mistake, "--out", str(tmp_path / "out")]) == 1
    assert cause in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_shards_make_each_run_once_between_them(tmp_path, capsys):
    command, started = arguments(tmp_path, "dgi,cca-ssg,raw", 2), []
    for shard in ("0/2", "1/2"):
        assert main([*command, "--shard", shard]) == 0
        started.append(capsys.readouterr().err.count("running classification"))
    assert sum(started) == len(records(tmp_path)) == 6 and min(started) > 0
    assert not (tmp_path / "table1.csv").exists()
    assert main(command) == 0 and "running" not in capsys.readouterr().err
    assert pd.read_csv(tmp_path / "table1.csv")["runs"].tolist() == [2, 2, 2]
