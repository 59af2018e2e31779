"""`sgec run` and `sgec tune`."""

import json
import subprocess
import sys

import numpy as np
import pytest

import sgec
from sgec.cli import main

SMALL = {"hidden_channels": 32, "out_channels": 16, "num_subgraphs": 8, "steps": 5}
FLAGS = [f"--set={name}={value}" for name, value in SMALL.items()]


def run_json(capsys, *args):
    assert main([*args, *FLAGS, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_json_holds_the_scores_that_python_gives(capsys):
    result = run_json(capsys, "run", "DIGITS", "--seeds", "2", "--seed", "5")
    data = sgec.load_dataset("digits")
    models = [sgec.make_method("sgec", "digits", **SMALL, seed=seed) for seed in (5, 6)]
    scores = [sgec.linear_probe(model.fit_transform(data), data, seed=model.seed).mean for model in models]
    raw = [sgec.linear_probe(data.x, data, seed=seed).mean for seed in (5, 6)]

    assert (result["dataset"], result["method"], result["protocol"]) == ("digits", "sgec", "sparse")
    assert (result["scores"], result["mean"], result["std"]) == (scores, np.mean(scores), np.std(scores))
    assert list(result["controls"]) == ["raw", "propagated", "untrained"]
    assert result["controls"]["raw"]["scores"] == raw
    assert result["train_seconds"] > 0


@pytest.mark.parametrize("task, peer, least", [("link", "adamic-adar", 90), ("clustering", "louvain", 70)])
def test_other_tasks_stand_beside_their_peer(capsys, task, peer, least):
    result = run_json(capsys, "run", "digits", "--task", task)
    assert result["mean"] > 50 and result["controls"][peer]["mean"] > least


def test_tune_prints_a_command_that_runs(capsys):
    assert main(["tune", "digits", "--trials", "2", "--final", "1", *FLAGS]) == 0
    program, *command = capsys.readouterr().out.splitlines()[-1].split()
    assert program == "sgec" and main(command) == 0
    assert "untrained" in capsys.readouterr().out


def test_help_does_not_import_torch():
    command = [sys.executable, "-X", "importtime", "-m", "sgec", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "embed" in done.stdout
    assert "sgec.cli" in done.stderr and "torch" not in done.stderr and "numpy" not in done.stderr
