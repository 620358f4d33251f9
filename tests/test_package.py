import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from spanlink.inference import load_model
from spanlink.writing import write_text
from support import ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder into which a wheel of the checkout is unpacked. It must hold every file."""
    source, installed = (tmp_path_factory.mktemp(name) for name in ("source", "installed"))
    junk = shutil.ignore_patterns("__pycache__", "*.egg-info")
    for name in ("src", "conf"):
        shutil.copytree(ROOT / name, source / name, ignore=junk)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    expected = {
        str(path.relative_to(source)).removeprefix("src/").replace("conf/", "spanlink/conf/")
        for path in source.glob("*/**/*")
        if path.is_file()
    }
    subprocess.run([sys.executable, "-m", "build", "-qwn", source], check=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert expected - set(wheel.namelist()) == set()
        assert Path(wheel.filename).stat().st_size < 65 * 10**6
        wheel.extractall(installed)
    return installed


def python(*arguments, path):
    environment = {**os.environ, "PYTHONPATH": str(path), "OMP_NUM_THREADS": "1"}
    return subprocess.check_output([sys.executable, *arguments], env=environment, text=True)


def test_the_wheel_trains_away_from_the_source(installed, quick):
    program = "import sys, spanlink.conf, spanlink.cli.main as m; print(m, spanlink.conf); m.main()"
    overrides = [override for override in quick if not override.startswith("data")]
    output = python("-c", program, "train", *overrides, path=installed)
    assert output.count(str(installed)) == 2
    assert Path("run/model/model.json").is_file()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs git's history")
@pytest.mark.usefixtures("shared_cache")
def test_the_last_commit_installs_from_a_git_url_and_resolves_and_trains(quick):
    install = ["-m", "pip", "install", "--quiet", "--no-deps", "--target", "site"]
    python(*install, f"git+{ROOT.as_uri()}", path="")
    Path("a.txt").write_text("Lena lost her map.")
    resolved = python("-m", "spanlink", "predict", "a.txt", "--format", "resolved", path="site")
    assert resolved == "Lena lost Lena's map.\n"
    program = "import spanlink.conf, spanlink.cli.main as m; print(m, spanlink.conf); m.main()"
    assert python("-c", program, "train", *quick, path="site").count(str(Path.cwd() / "site")) == 2
    assert Path("run/model/model.json").is_file()


@pytest.mark.usefixtures("shared_cache")
def test_the_wheel_resolves_a_text(installed):
    program = "import spanlink; print(spanlink.Resolver.load()('Lena lost her map.').resolved_text)"
    assert python("-c", program, path=installed) == "Lena lost Lena's map.\n"


def test_the_docs_lightning_program_runs_from_the_wheel(installed, encoders, extractor):
    page = (ROOT / "docs" / "lightning.md").read_text("utf-8")
    program = re.search(r"```python\n(.+?)```", page, re.DOTALL)[1]
    tiny = ["data=sample", f"encoder.name={encoders['bert']}", "encoder.trained_layers=1"]
    systems = {"mba": [], "c2f": [], "mention_scorer": [f"model.candidates.extractor={extractor}"]}
    script = "import spanlink; print(spanlink)\n"
    for model, more in systems.items():
        own = program.replace(
            '["model=mba", "data=ontogum"]', repr([f"model={model}", *tiny, *more])
        )
        own = own.replace("my-model", model).replace("max_epochs=5", "max_epochs=2")
        script += own.replace("dev/conll", "dev/overall") if more else own
    assert str(installed) in python("-c", script, path=installed)
    assert [load_model(model).task for model in systems] == ["clusters", "clusters", "pronouns"]


def test_the_docs_plug_in_network_trains_exports_and_is_evaluated(spanlink, quick, tmp_path):
    page = (ROOT / "docs" / "new-system.md").read_text("utf-8")
    for name, content in re.findall(r"`([\w/.-]+)`:\n\n```\w+\n(.+?)```", page, re.DOTALL):
        write_text(tmp_path / name, content)
    python("-m", "build", "-qwn", "spanlink-dot", path="")
    shutil.unpack_archive(next(Path("spanlink-dot/dist").glob("*.whl")), "site", "zip")

    train, *others = (line.split()[1:] for line in re.findall(r"^spanlink .+", page, re.MULTILINE))
    tiny = [override for override in quick if not override.startswith(("data", "run_dir"))]
    program = f"from spanlink.cli.main import main\nfor words in {[[*train, *tiny], *others]}:\n"
    output = python("-c", f"{program} assert main(words) == 0", path="site")
    assert ("| dot | 1 |" in output, len(others)) == (True, 3)
    assert "unknown Linker 'Dot'" in spanlink("evaluate", "dot-model", "sample").err


def test_scoring_a_file_loads_no_torch(two_documents):
    program = (
        "import sys; from spanlink.cli.main import main; main(); print('torch' in sys.modules)"
    )
    command = [sys.executable, "-c", program, "score", two_documents, two_documents]
    assert subprocess.check_output(command, text=True).endswith("(singletons kept)\nFalse\n")
