import os
import shutil
import subprocess
import sys
import zipfile

from support import ROOT


def test_the_wheel_holds_every_file_and_trains_away_from_the_source(tmp_path, quick):
    source, installed, empty = (tmp_path / name for name in ("source", "installed", "empty"))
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
        wheel.extractall(installed)

    empty.mkdir()
    program = "import sys, spanlink.conf, spanlink.cli.main as m; print(m, spanlink.conf); m.main()"
    overrides = [override for override in quick if not override.startswith("data")]
    output = subprocess.check_output(
        [sys.executable, "-c", program, "train", *overrides],
        cwd=empty,
        env={**os.environ, "PYTHONPATH": str(installed)},
        text=True,
    )
    assert output.count(str(installed)) == 2
    assert (empty / "run" / "model" / "model.json").is_file()


def test_scoring_a_file_loads_no_torch(two_documents):
    program = (
        "import sys; from spanlink.cli.main import main; main(); print('torch' in sys.modules)"
    )
    command = [sys.executable, "-c", program, "score", two_documents, two_documents]
    assert subprocess.check_output(command, text=True).endswith("(singletons kept)\nFalse\n")
