"""The modules and the DataModule under a plain Trainer."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import EarlyStopping, LearningRateMonitor, ModelCheckpoint
from pytorch_lightning.loggers import CSVLogger
from pytorch_lightning.plugins import MixedPrecision

from spanlink import SpanlinkError
from spanlink.corpora import load_split
from spanlink.encoders.lora import merged_weights
from spanlink.formats import read_documents, write_documents
from spanlink.inference import load_model
from spanlink.training import CorefDataModule, build

pytestmark = pytest.mark.filterwarnings(
    "ignore::lightning_fabric.utilities.warnings.PossibleUserWarning", "ignore:.*LeafSpec"
)


def trainer_with(**options):
    plain = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    return Trainer(accelerator="cpu", **{**plain, "max_epochs": 1, **options})


@pytest.fixture(params=["mba", "c2f", "mention_scorer"])
def learnable(request, quick, two_documents, encoders, extractor):
    """Overrides with which one epoch gives a score above 0, and the name of that score."""
    if request.param == "mention_scorer":
        tiny = [f"encoder.name={encoders['bert']}", f"model.candidates.extractor={extractor}"]
        return ["model=mention_scorer", *tiny, "stages.joint.batch_size=4"], "overall"
    data = [f"data.train=[{','.join([str(two_documents)] * 25)}]", f"data.test={two_documents}"]
    return [*quick, f"model={request.param}", *data, "stages.joint.task_lr=5e-3"], "conll"


def test_fit_validate_test_predict_and_load(learnable):
    overrides, headline = learnable
    module, data = build(overrides)
    best = ModelCheckpoint(monitor=f"dev/{headline}", mode="max")
    callbacks = [best, EarlyStopping(f"dev/{headline}", mode="max"), LearningRateMonitor()]
    trainer = trainer_with(
        callbacks=callbacks,
        logger=CSVLogger("logs"),
        enable_checkpointing=True,
        max_epochs=2,
        log_every_n_steps=1,
    )
    trainer.fit(module, datamodule=data)
    columns = Path("logs/lightning_logs/version_0/metrics.csv").read_text().partition("\n")[0]
    assert {"train/loss", f"dev/{headline}", "lr-AdamW/task"} < set(columns.strip().split(","))

    loaded = type(module).load_from_checkpoint(best.best_model_path)
    (scores,) = trainer_with().validate(loaded, datamodule=data, verbose=False)
    assert 0 < scores[f"dev/{headline}"] == pytest.approx(best.best_model_score.item())
    assert not any(
        "word_embeddings" in name for name in torch.load(best.best_model_path)["state_dict"]
    )

    assert f"test/{headline}" in trainer_with().test(loaded, datamodule=data, verbose=False)[0]
    loaded.export("model")
    predicted = [found for batch in trainer_with().predict(loaded, data) for found in batch]
    assert predicted == list(map(load_model("model").predict, data.documents["test"]))


def test_stages_follow_one_another_on_any_data(quick):
    module, data = build(quick, stage="warm_up")
    (warm_up := trainer_with()).fit(module, data.train_dataloader(), data.val_dataloader())
    module.begin_stage("joint")
    (joint := trainer_with(limit_train_batches=2)).fit(module, CorefDataModule("sample"))
    assert "train/alignment_loss" in warm_up.callback_metrics.keys() - joint.callback_metrics.keys()
    assert "train/cluster_loss" in joint.callback_metrics
    with pytest.raises(SpanlinkError, match="those that do: warm_up, joint"):
        module.begin_stage("final")


def test_the_command_trains_what_a_plain_trainer_does(spanlink, quick):
    overrides = [*quick, "stages.warm_up.epochs=0", "+trainer.accumulate_grad_batches=2"]
    spanlink("train", *overrides)
    module, data = build(overrides)
    (trainer := trainer_with(max_epochs=2, accumulate_grad_batches=2)).fit(module, data)
    stored = torch.load("run/checkpoints/last-joint.ckpt")
    assert trainer.global_step == stored["global_step"] == 2
    loaded = type(module).load_from_checkpoint("run/checkpoints/last-joint.ckpt")
    torch.testing.assert_close(loaded.state_dict(), module.state_dict(), atol=0, rtol=0)


class StepSize(Callback):
    def on_train_batch_start(self, trainer, module, *_):
        self.before = [weight.clone() for weight in module.model.network.parameters()]

    def on_train_batch_end(self, trainer, module, *_):
        pairs = zip(module.model.network.parameters(), self.before, strict=True)
        self.norm = torch.nn.utils.get_total_norm([new - old for new, old in pairs]).item()


@pytest.mark.parametrize(("limit", "expected"), [(None, 1), (0.25, 0.25)])
def test_gradients_are_clipped_at_the_trainers_value(quick, limit, expected):
    overrides = ["optimizer=sgd", "scheduler=constant", "stages.joint.task_lr=1"]
    module, data = build([*quick, *overrides, "model.losses.joint.detection=100"])
    trainer_with(max_steps=1, gradient_clip_val=limit, callbacks=[step := StepSize()]).fit(
        module, data
    )
    assert step.norm == pytest.approx(expected, rel=1e-3)


def test_with_a_gradient_scaler_the_norm_is_that_of_unscaled_gradients(quick):
    norms = []
    for scale in (1, 64):
        plugin = MixedPrecision("16-mixed", "cpu", torch.amp.GradScaler("cpu", init_scale=scale))
        trainer = trainer_with(max_steps=1, plugins=[plugin], num_sanity_val_steps=0)
        trainer.fit(*build(quick))
        norms.append(trainer.callback_metrics["train/task_gradient_norm"].item())
    assert norms[1] == pytest.approx(norms[0], rel=0.05)


@pytest.mark.parametrize(("decay", "expected"), [("null", [0.01, 0]), (0.3, [0.3, 0.3])])
def test_weight_decay_and_a_schedule_of_the_stages_length(quick, decay, expected):
    trainer = trainer_with()
    trainer.fit(*build([*quick, f"optimizer.weight_decay={decay}", "scheduler=cosine"]))
    groups = trainer.optimizers[0].param_groups
    assert [group["weight_decay"] for group in groups] == expected
    assert [group["lr"] for group in groups] == pytest.approx([0, 0])


def test_validation_reads_a_long_text_as_evaluate_does(
    spanlink, tiny_model, two_documents, monkeypatch
):
    module, data = build(
        [
            f"init_from={tiny_model}",
            "data=files",
            f"data.train={two_documents}",
            f"data.dev={two_documents}",
        ]
    )
    (whole,) = trainer_with().validate(module, data, verbose=False)
    monkeypatch.setattr("spanlink.pipeline.steps.WINDOW", 32)
    (windowed,) = trainer_with().validate(module, data, verbose=False)
    evaluated = json.loads(spanlink("evaluate", tiny_model, two_documents, "--json").out)
    assert whole["dev/conll"] > windowed["dev/conll"] == pytest.approx(evaluated["conll"])
    assert 50 < windowed["dev/mention_recall"] <= 100
    own = read_documents(two_documents)[:1]
    assert trainer_with().predict(module, data.loader_of(own)) == [
        [load_model(tiny_model).predict(*own)]
    ]


def test_lightnings_own_ddp_scores_each_document_once(quick):
    write_documents(documents := load_split("sample", "train")[:5], "five.jsonl")
    Path("program.py").write_text(f"""
import os
from pytorch_lightning import Trainer
from spanlink.training import build
os.environ["GLOO_SOCKET_IFNAME"] = "{"lo" if sys.platform == "linux" else "lo0"}"
trainer = Trainer(accelerator="cpu", devices=2, strategy="ddp_find_unused_parameters_true",
                  max_epochs=1, enable_progress_bar=False)
trainer.fit(*build({[*quick, "data.train=five.jsonl", "data.dev=five.jsonl"]}))
trainer.print(trainer.global_step, int(trainer.callback_metrics["dev/gold_mentions"]))
""")
    output = subprocess.check_output([sys.executable, "program.py"], text=True)
    assert output.split()[-2:] == ["3", str(sum(len(c) for d in documents for c in d.clusters))]


@pytest.mark.parametrize("lora_rank", [0, 2])
def test_a_model_lends_its_weights_to_a_smaller_one(quick, tiny_model, lora_rank):
    changes = ["encoder.dropped_layers=1", "encoder.segment_length=32"]
    changes += ["model.network.hidden_size=9", f"encoder.lora.rank={lora_rank}"]
    module, _ = build([*quick, *changes, f"weights_from={tiny_model}"])
    lent, own = load_model(tiny_model).state_dict(), merged_weights(module.model)
    assert set(own) < set(lent)
    alike = [name for name in own if own[name].shape == lent[name].shape]
    assert any(name.startswith("network.") for name in alike)
    assert len(alike) < len(own)
    assert all(own[name].equal(lent[name]) for name in alike)


def test_weights_from_another_encoder_are_refused(quick, tiny_model, encoders):
    with pytest.raises(SpanlinkError, match="must have the same encoder"):
        build([*quick, f"encoder.name={encoders['roberta']}", f"weights_from={tiny_model}"])


def test_a_model_on_the_lstm_lends_its_weights_to_another_system(spanlink, quick, tiny_model):
    lstm = [*quick, "encoder=lstm", "encoder.lstm_size=16"]
    assert spanlink("train", *lstm, "model=c2f").status == 0
    borrower = [*lstm, "model=c2f_rl", "run_dir=reinforced"]
    module, _ = build([*borrower, "weights_from=run"])
    torch.testing.assert_close(module.model.state_dict(), load_model("run").state_dict())

    Path("vectors.txt").write_text("she 1 0\nher 0 1\n")
    for other in (
        ["weights_from=run", "encoder.vectors=vectors.txt"],
        [f"weights_from={tiny_model}"],
    ):
        with pytest.raises(SpanlinkError, match="same kind of encoder and vocabulary"):
            build([*borrower, *other])
