import pytest
from pytorch_lightning import Callback, Trainer

from spanlink.training import PlainAttention, build


@pytest.mark.parametrize(("precision", "kernel"), [("32-true", "sdpa"), ("bf16-mixed", "eager")])
def test_attention_is_plain_only_during_a_fit_in_bfloat16(quick, precision, kernel):
    module, data = build(quick)
    config, kernels = module.model.encoder.transformer.config, []

    class Noting(Callback):
        def on_train_batch_end(self, *_):
            kernels.append(config._attn_implementation)

    callbacks = [PlainAttention(), Noting()]
    trainer = Trainer(fast_dev_run=1, accelerator="cpu", precision=precision, callbacks=callbacks)
    trainer.fit(module, datamodule=data)
    assert [*kernels, config._attn_implementation] == [kernel, "sdpa"]


def test_it_combines_with_int8(spanlink, quick):
    options = "encoder.lora.rank=2", "trainer.precision=bf16-mixed"
    assert spanlink("train", *quick, *options, "callbacks=[int8,plain_attention]").status == 0
