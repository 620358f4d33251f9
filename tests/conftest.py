from types import SimpleNamespace

import pytest
import torch
from hypothesis import settings

from spanlink.cli.main import main
from spanlink.corpora import load_split
from spanlink.formats import write_documents
from support import save_tiny_encoder, save_tiny_extractor

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)  # tiny models gain nothing from more


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    """No test touches the user's cache or working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("SPANLINK_DATA", raising=False)
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    families = ("bert", "roberta", "modernbert")
    return {name: str(save_tiny_encoder(name, tmp_path_factory.mktemp(name))) for name in families}


@pytest.fixture(scope="session")
def extractor(encoders, tmp_path_factory):
    return str(save_tiny_extractor(encoders["bert"], tmp_path_factory.mktemp("extractor")))


@pytest.fixture(scope="session")
def two_documents(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "two.jsonl"
    write_documents(load_split("sample", "train")[:2], path)
    return path


@pytest.fixture(scope="session")
def quick(encoders, two_documents):
    """Overrides for a run that takes a second."""
    return [
        *("data=files", f"data.train={two_documents}", f"data.dev={two_documents}"),
        *("experiment=sample", f"encoder.name={encoders['bert']}", "encoder.trained_layers=1"),
        *("stages.warm_up.epochs=1", "stages.joint.epochs=2", "model.network.max_width=8"),
        *("logger.mode=disabled", "trainer.precision=32-true", "trainer.accelerator=cpu"),
        "run_dir=run",
    ]


@pytest.fixture
def spanlink(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        return SimpleNamespace(status=status, out=captured.out, err=captured.err)

    return run
