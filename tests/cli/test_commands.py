import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from spanlink.formats import read_documents, write_documents
from support import ROOT, document


def test_train_on_the_sample_prints_results_and_says_what_the_sample_is(spanlink, quick):
    overrides = [override for override in quick if not override.startswith("data")]
    result = spanlink("train", *overrides, "record=record.json")
    assert "joint 2/2" in result.err
    for text in (
        "test split",
        "CoNLL",
        "singletons kept",
        "run/model",
        "model-labelled",
        "data=ontogum",
    ):
        assert text in result.out
    record = json.loads(Path("record.json").read_text())
    assert record["metrics"] == {"sample": json.loads(Path("run/metrics.json").read_text())}
    assert record.keys() >= {"config", "seed", "commit", "hardware", "wall_seconds"}


def test_a_sweep_names_its_failed_job_and_finishes_the_others(spanlink, quick):
    result = spanlink("train", *quick, "-m", "encoder.trained_layers=9,1")
    assert result.status == 1
    assert "1 of the sweep's jobs failed" in result.err
    assert Path("run/multirun.yaml").exists()
    (finished,) = Path("run").glob("*/metrics.json")
    assert "trained_layers: 1" in finished.with_name("config.yaml").read_text()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["data.dev=broken.conll"], "broken.conll:1: a mention of entity 1 opens but never closes"),
        (["data.test=absent.jsonl"], "absent.jsonl: no such file"),
        (["model=mbx"], "unknown model 'mbx'; choose one of "),
        (["encoder.name=./absent/encoder"], "cannot load the encoder './absent/encoder'"),
        (["sed=1"], "Could not override 'sed'"),
        (["seed"], "expected KEY=VALUE"),
        (["seed=1,2"], "-m sweeps"),
        (["seed=one"], "seed"),
        (
            ["stages.joint.epochs=-1"],
            "stages.joint.epochs: input should be greater than or equal to 0",
        ),
        (["model.network.max_width=0"], "max_width"),
        (["model.network.span_ratio=wide"], "span_ratio"),
        (["model.network.features=[colour]"], "pair features must be"),
        (["+model.network.colour=1"], "colour"),
        (["+model.losses.joint.style=1"], "has no style loss"),
        (["+trainer.max_epochs=1"], "trainer.max_epochs is set by each stage"),
        (["trainer.devices=2", "trainer.num_nodes=2"], "torchrun or srun"),
        (["stages.joint.unlabelled=[sample]"], "needs teacher"),
        (["scoring.gap_rule=near"], "unknown GAP rule"),
        (["logger.mode=loud"], "logger.mode must be"),
        (["optimizer._target_=torch.optim.Absent"], "invalid optimizer"),
        (["+optimizer.lr=1"], "set a stage's encoder_lr and task_lr"),
        (["+scheduler.rising_share=2"], "rising_share must be"),
        (["callbacks=early_stopping", "+callbacks.early_stopping.wait=1"], "invalid callbacks"),
        (["encoder.lora.alpha=4"], "no effect without its rank"),
        (["encoder.lora.rank=2", "encoder.trained_layers=0"], "no effect with"),
        (["model.linker=os.system"], "unknown Linker 'os.system'"),
    ],
)
def test_a_mistake_gets_a_short_message_before_training(spanlink, quick, overrides, message):
    Path("broken.conll").write_text("0\tword\t(1\n")
    result = spanlink("train", *quick, *overrides)
    assert (result.status, result.out) == (1, "")
    assert message in result.err
    assert len(result.err.splitlines()) <= 3
    assert not Path("run").exists()


def test_score_prints_a_table_or_json(spanlink):
    write_documents([document("a b c", [(0, 1), (1, 2)], [(2, 3)])], "key.conll")
    write_documents([document("a b c", [(0, 1), (1, 2)])], "response.jsonl")
    table = spanlink("score", "key.conll", "response.jsonl", "--singletons", "drop").out
    assert table.splitlines()[-2:] == [f"CoNLL{'100.00':>30}", "(singletons dropped)"]
    scores = json.loads(spanlink("score", "key.conll", "response.jsonl", "--json").out)
    assert list(scores) == ["conll", "muc", "b3", "ceafe", "lea", "mentions", "blanc"]
    assert scores["ceafe"] == pytest.approx({"precision": 100, "recall": 50, "f1": 200 / 3})


def test_score_compares_words_unless_told_not_to(spanlink):
    Path("key.conll").write_text("Al (1)\nhe (1)\n")
    Path("response.conll").write_text("x (4)\nx (4)\n")
    assert "word 1 is 'Al' in the key" in spanlink("score", "key.conll", "response.conll").err
    scored = spanlink("score", "key.conll", "response.conll", "--ignore-words", "--json")
    assert json.loads(scored.out)["conll"] == 100


def test_convert_keeps_documents_and_never_overwrites_its_input(spanlink, two_documents):
    assert spanlink("convert", two_documents, "a.conllu").status == 0
    assert read_documents("a.conllu") == read_documents(two_documents)
    assert "is also an input" in spanlink("convert", "a.conllu", "./a.conllu").err
    assert "unknown format" in spanlink("convert", "a.conllu", "a.xyz").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent", "sample"], "absent: no such model folder"),
        ([".", "sample"], "not a model folder"),
        (["fast", "ontogun"], "neither a file nor one of the corpora"),
        (["fast", "sample", "--split", "val"], "unknown split 'val'"),
        (["fast", "conll2012"], "needs a licence"),
    ],
)
def test_evaluate_names_what_is_missing(spanlink, arguments, message):
    result = spanlink("evaluate", *arguments)
    assert (result.status, message in result.err) == (1, True)


def test_odd_paths_pass_through_make_hydra_and_the_commands(
    spanlink, quick, two_documents, tmp_path
):
    folder = tmp_path / "my runs, lr=1 (é)"
    write_documents(read_documents(two_documents), data := folder / "a b,c=é.jsonl")
    overrides = [*quick, f"data.train={data}", f"data.dev={data}", f"run_dir={folder}/run"]
    variables = [f"BIN={Path(sys.executable).parent}", "READY=", f"ARGS={shlex.join(overrides)}"]
    subprocess.run(["make", "-C", ROOT, "train", *variables], check=True, capture_output=True)
    assert spanlink("evaluate", folder / "run", data).status == 0
    assert spanlink("report", folder / "run", "--output", folder / "a report").status == 0


def test_evaluate_records_the_counts_that_a_run_does(spanlink, quick):
    assert spanlink("train", *quick, "zero_shot=sample", "record=run.json").status == 0
    assert spanlink("evaluate", "run", "sample", "--record", "later.json").status == 0
    own, later = (json.loads(Path(f"{name}.json").read_text()) for name in ("run", "later"))
    assert later["counts"] == {"sample-test": own["counts"]["sample-test"]}


@pytest.mark.parametrize("module", ["rich", "spanlink.document", "hydra", "torch._C", "torch.nn"])
def test_ctrl_c_during_start_up_prints_no_traceback(quick, module):
    program = (
        "import signal, sys\n"
        f"sys.addaudithook(lambda event, names: event == 'import' and names[0] == {module!r} "
        "and signal.raise_signal(signal.SIGINT))\n"
        "from spanlink.cli.main import main\nsys.exit(main())"
    )
    done = subprocess.run([sys.executable, "-c", program, "train", *quick], capture_output=True)
    assert done.stderr.decode().splitlines()[-1] == "spanlink: interrupted"
    assert b"Traceback" not in done.stderr
    assert done.returncode == 130
