"""Computing frozen features once, before the first step."""

import logging
import time
from typing import Protocol, cast

from pytorch_lightning import Callback, LightningModule, Trainer

from spanlink.models.model import Model
from spanlink.progress import track
from spanlink.training.data.module import CorefDataModule

logger = logging.getLogger(__name__)


class _Caching(Protocol):
    """What this callback needs of a `SystemModule`."""

    model: Model

    def open_cache(self) -> None: ...


class FrozenFeatures(Callback):
    """Opens the feature cache, and fills it before a fit. Each module adds one to its Trainer."""

    def __init__(self) -> None:
        self.seconds = 0.0  # that filling took

    def setup(self, trainer: Trainer, module: LightningModule, stage: str) -> None:
        if stage != "predict":  # new text is read once, so a cache would only fill the disk
            cast(_Caching, module).open_cache()

    def on_fit_start(self, trainer: Trainer, module: LightningModule) -> None:
        cast(_Caching, module).open_cache()  # anew, if a checkpoint has brought frozen weights
        data = trainer.datamodule  # type: ignore[attr-defined]
        # Otherwise each step computes what it lacks.
        if isinstance(data, CorefDataModule) and not (self.seconds or trainer.fast_dev_run):  # type: ignore[attr-defined]
            began = time.perf_counter()
            # Of other corpora, a run may draw only a part, so those are left to the steps too.
            for split in ("train", "dev"):
                documents = [document for document in data.documents[split] if document.words]
                logger.info("Preparing the %d %s documents", len(documents), split)
                ours = documents[trainer.global_rank :: trainer.world_size]
                for document in track(ours, "Caching frozen features"):
                    cast(_Caching, module).model.fill_cache(document)
            self.seconds = time.perf_counter() - began
