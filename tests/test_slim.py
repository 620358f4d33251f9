"""The slim distribution, installed from a git URL into an environment of its own."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from spanlink import Resolver, SpanlinkError
from spanlink.corpora import load_split
from support import ROOT

pytestmark = pytest.mark.xdist_group("slim")


def size_of(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """It holds the last commit, and not the changes since."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs git's history")
    folder = tmp_path_factory.mktemp("slim")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    url, pins = f"git+{ROOT.as_uri()}#subdirectory=slim", ROOT / "requirements.txt"
    subprocess.run([folder / "bin/pip", "install", "--quiet", "-c", pins, url], check=True)
    return folder


def start(environment, *arguments):
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([environment / "bin/spanlink", *arguments], env=variables, **streams)


def test_two_first_uses_at_once_need_no_torch_and_little_room(environment):
    Path("a.txt").write_text("Lena lost her map.")
    commands = [start(environment, "predict", "a.txt", "--format", "resolved") for _ in range(2)]
    assert [command.communicate()[0] for command in commands] == ["Lena lost Lena's map.\n"] * 2
    assert not list(environment.glob("lib/*/site-packages/torch"))
    assert size_of(environment / "lib") < 400 * 10**6
    assert size_of("cache/spanlink") < 200 * 10**6


@pytest.mark.parametrize(
    "command", ["train", "export fast m", "evaluate fast sample", "score a.jsonl a.jsonl"]
)
def test_the_other_commands_say_what_to_install(environment, command):
    Path("a.jsonl").write_text('{"tokens": ["a", "b"], "clusters": [[[0, 0], [1, 1]]]}')
    _, errors = start(environment, *command.split()).communicate()
    assert "pip uninstall spanlink-slim && pip install ." in errors
    assert "Traceback" not in errors


@pytest.mark.usefixtures("shared_cache")
def test_its_wheel_resolves_a_text(environment):
    subprocess.run(["git", "clone", "--quiet", ROOT, "clone"], check=True)
    pip = environment / "bin/pip"
    subprocess.run([pip, "wheel", "--quiet", "--no-deps", "./clone/slim"], check=True)
    (wheel,) = Path().glob("spanlink_slim-*.whl")
    subprocess.run([pip, "install", "--quiet", "--no-deps", "--force-reinstall", wheel], check=True)
    shutil.rmtree("clone")
    Path("a.txt").write_text("Lena lost her map.")
    command = start(environment, "predict", "a.txt", "--format", "resolved")
    assert command.communicate()[0] == "Lena lost Lena's map.\n"


def test_its_requirements_are_among_the_full_ones():
    full, slim = (
        tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"]
        for folder in (".", "slim")
    )
    assert set(slim["dependencies"]) < set(full["dependencies"])
    for table in ("optional-dependencies", "scripts", "entry-points"):
        assert {name: full[table][name] for name in slim[table]} == slim[table]


def test_a_model_of_ones_own_gets_graphs_too(spanlink, tiny_model):
    assert spanlink("export", tiny_model, "m", "--compact", "--graphs").status == 0
    story = load_split("sample", "train")[0]
    assert Resolver.load("m")(story).document.clusters == story.clusters
    assert len(list(Path("cache").rglob("weights.bin"))) == 1

    plan = json.loads(Path("m/graphs/plan.json").read_text())
    Path("m/graphs/plan.json").write_text(json.dumps(plan | {"sha256": "0"}))
    with pytest.raises(SpanlinkError, match="was trained on other weights"):
        Resolver.load("m")
