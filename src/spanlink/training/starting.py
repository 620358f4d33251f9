"""A clustering model as a run begins, and as its checkpoints rebuild it without their parent."""

import logging
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NotRequired, TypedDict

import torch
from torch import Tensor

from spanlink.document import Document
from spanlink.encoders.encoder import Encoder
from spanlink.encoders.lora import add_lora, name_without_lora
from spanlink.encoders.pretrained import is_at_hand
from spanlink.encoders.recurrent import RecurrentEncoder
from spanlink.encoders.transformer import TransformerEncoder
from spanlink.errors import SpanlinkError
from spanlink.export.compact import pretrained_weights, untrained_model
from spanlink.export.loading import load_in_torch
from spanlink.models.clustering import ClusteringModel
from spanlink.models.storage import without_weights
from spanlink.store.config import RunConfig
from spanlink.store.earlier_models import earlier_model, earlier_seen, require_no_upgrade, spec_of
from spanlink.store.model_folders import WHOLE, open_model_folder, write_spec
from spanlink.store.spec import ClusteringSpec, KeptUnits, ReadingSpec
from spanlink.training.encoders import encoder_for
from spanlink.training.pruning import choose_units, make_up_for_pruning, samples_of

logger = logging.getLogger(__name__)


class Blueprint(TypedDict):
    """What a checkpoint holds beside its config, so that it needs only the pretrained encoder."""

    revision: str | None  # the pretrained encoder's commit on the hub
    files: dict[str, bytes]  # of a parent's folder, but for its weights: its spec and its tokenizer
    inherited: list[str]  # the frozen weights that are not the pretrained ones, and so are stored
    teachers: list[str]  # a hash of each teacher
    kept: NotRequired[dict[str, Any]]  # the `KeptUnits`, if the encoder is pruned


class Start:
    """Builds a run's model from the pretrained encoder, and from `init_from` or `weights_from`."""

    def __init__(self, config: RunConfig, network: str, genres: Sequence[str]) -> None:
        self._config, self._network, self._genres = config, network, genres

    def anew(
        self, train: Sequence[Document] = (), reading: ReadingSpec | None = None
    ) -> tuple[ClusteringModel, Blueprint]:
        """The model with which a run begins, and its blueprint. Only this reads a parent.

        With `weights_from`, it gets the heads of `reading` here, so that they are lent weights too.
        """
        config = self._config
        if config.pruning.by:
            return self._pruned(samples_of(train))
        if source := config.init_from:
            model = load_in_torch(source)
            if not isinstance(model, ClusteringModel) or model.network_name != self._network:
                raise SpanlinkError(
                    f"init_from={source} is no {self._network} model; name its own with model="
                )
            if config.top_layers is not None:
                assert isinstance(model.encoder, TransformerEncoder)
                model.encoder.freeze_below(config.top_layers)
            return self._with_lora(model), _blueprint_of_child(model)
        source = config.weights_from
        model = self._from_config(None, self._kept_by(source) if source else None)
        if source and reading:
            model.add_reading(reading)
        return model, _blueprint(model, inherited=_borrow_weights(model, source) if source else [])

    def from_blueprint(self, blueprint: Blueprint) -> ClusteringModel:
        """The model with the pretrained weights in place. The checkpoint has all others."""
        if not blueprint["files"]:
            kept = KeptUnits.model_validate(blueprint["kept"]) if "kept" in blueprint else None
            return self._from_config(blueprint["revision"], kept)
        with TemporaryDirectory() as name:
            for file, content in blueprint["files"].items():
                if not (path := Path(name, file).resolve()).is_relative_to(Path(name).resolve()):
                    raise SpanlinkError(f"the checkpoint names the file {file!r} outside its model")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            model = without_weights(open_model_folder(name))
        assert isinstance(model, ClusteringModel)
        if left_out := _frozen(self._with_lora(model)).keys() - blueprint["inherited"]:
            pretrained = _pretrained_of(model)
            model.load_state_dict({n: pretrained[name_without_lora(n)] for n in left_out}, False)
        return model

    def for_format_1(self) -> tuple[ClusteringModel, Blueprint]:
        """The model of a checkpoint that has no blueprint, and left out all frozen weights."""
        config = self._config
        require_no_upgrade(config)
        if config.init_from and (earlier := earlier_model(config.init_from, config)):
            model = untrained_model(spec_of(earlier), config.init_from)
            blueprint = _blueprint_of_child(model)
        elif config.weights_from and earlier_model(config.weights_from, config):
            blueprint = _blueprint(model := self._from_config(None))
        else:
            return self.anew()
        model.seen = earlier_seen()
        return model, blueprint

    def _pruned(self, samples: Sequence[Document]) -> tuple[ClusteringModel, Blueprint]:
        model = self._from_config(None, choose_units(self._config, samples))
        assert isinstance(model.encoder, TransformerEncoder)
        before = {name: weight.clone() for name, weight in _frozen(model).items()}
        make_up_for_pruning(model.encoder, samples)
        changed = [
            name for name, weight in _frozen(model).items() if not weight.equal(before[name])
        ]
        return model, _blueprint(model, inherited=changed)

    def _kept_by(self, source: str) -> KeptUnits | None:
        """What a pruned lender keeps of this run's layers. Its weights fit no other shape."""
        spec, own = open_model_folder(source).spec, self._config.encoder
        if not isinstance(spec, ClusteringSpec) or spec.encoder.settings.name != own.name:
            return None
        if (kept := spec.encoder.kept) is None:
            return None
        n_layers = len(kept.heads) + spec.encoder.settings.dropped_layers - own.dropped_layers
        return kept.model_copy(
            update={"heads": kept.heads[:n_layers], "neurons": kept.neurons[:n_layers]}
        )

    def _from_config(self, revision: str | None, kept: KeptUnits | None = None) -> ClusteringModel:
        reader = self._config.model.reader
        return ClusteringModel(
            encoder_for(self._config, revision, kept),
            network=self._network,
            settings=self._config.model.network,
            genres=self._genres,
            singletons=False,
            reader=TransformerEncoder.from_pretrained(reader) if reader else None,
        )

    def _with_lora(self, model: ClusteringModel) -> ClusteringModel:
        if encoder := model.transformer_encoder:
            add_lora(encoder.transformer, self._config.encoder.lora)
        return model


def _blueprint(
    model: ClusteringModel, *, inherited: Sequence[str] = (), files: dict[str, bytes] | None = None
) -> Blueprint:
    blueprint = Blueprint(revision=None, files=files or {}, inherited=list(inherited), teachers=[])
    if isinstance(encoder := model.encoder, TransformerEncoder):
        blueprint["revision"] = encoder.revision
        if encoder.kept:
            blueprint["kept"] = encoder.kept.model_dump()
    return blueprint


def _blueprint_of_child(model: ClusteringModel) -> Blueprint:
    """The blueprint of a model that starts from a trained one.

    If the pretrained encoder is not at hand to compare with, all frozen weights are stored.
    """
    encoder, pretrained = model.encoder, {}
    if isinstance(encoder, TransformerEncoder) and is_at_hand(
        encoder.settings.name, encoder.revision
    ):
        pretrained = _pretrained_of(model)
    inherited = [
        name
        for name, weight in _frozen(model).items()
        if (same := pretrained.get(name_without_lora(name))) is None or not same.equal(weight)
    ]
    with TemporaryDirectory() as name:
        write_spec(folder := Path(name), model.save(folder), WHOLE)
        paths = filter(Path.is_file, folder.rglob("*"))
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return _blueprint(model, inherited=inherited, files=files)


def _borrow_weights(model: ClusteringModel, source: str) -> list[str]:
    """Overwrite each weight for which a trained model has one of the same name and shape.

    Returns the frozen weights that this changes.
    """
    lender = load_in_torch(source)
    if not isinstance(lender, ClusteringModel):
        raise SpanlinkError(f"weights_from={source} is no clustering model")
    if needed := _mismatch(model, lender):
        raise SpanlinkError(f"weights_from={source} and this run must have the same {needed}")
    lent, weights = lender.state_dict(), model.state_dict()
    borrowed = {
        name: weight
        for name in weights
        if (weight := lent.get(name_without_lora(name))) is not None
        and weight.shape == weights[name].shape
    }
    changed = [n for n in _frozen(model) if n in borrowed and not borrowed[n].equal(weights[n])]
    model.load_state_dict(borrowed, strict=False)
    model.seen |= lender.seen
    logger.info("%s lends %d of the model's %d tensors", source, len(borrowed), len(weights))
    return changed


def _mismatch(model: ClusteringModel, lender: ClusteringModel) -> str | None:
    """The setting by which the two models' embeddings mean different things, if there is one."""
    if model.reader and lender.reader and _inputs_of(model.reader) != _inputs_of(lender.reader):
        return "model.reader.name"
    if _inputs_of(model.encoder) == _inputs_of(lender.encoder):
        return None
    is_recurrent = isinstance(model.encoder, RecurrentEncoder)
    return "kind of encoder and vocabulary" if is_recurrent else "encoder.name"


def _inputs_of(encoder: Encoder) -> str | list[str]:
    """What gives its embeddings their meaning: an LSTM's vocabulary, or a transformer's name."""
    return encoder.vectors.words if isinstance(encoder, RecurrentEncoder) else encoder.settings.name


def _frozen(model: ClusteringModel) -> dict[str, Tensor]:
    return {name: weight for name, weight in model.named_parameters() if not weight.requires_grad}


def _pretrained_of(model: ClusteringModel) -> dict[str, Tensor]:
    encoder = model.encoder
    assert isinstance(encoder, TransformerEncoder)
    with torch.random.fork_rng(devices=[]):
        return pretrained_weights(
            TransformerEncoder.from_pretrained(encoder.settings, encoder.revision, encoder.kept)
        )
