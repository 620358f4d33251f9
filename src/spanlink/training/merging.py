"""Training a merger and a speaker head, once the linker's stages are over."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch

from spanlink.document import Document
from spanlink.errors import SpanlinkError
from spanlink.export.loading import load_in_torch
from spanlink.models.clustering import ClusteringModel
from spanlink.models.weights import read_weights, write_weights
from spanlink.networks.ranker import Ranker
from spanlink.pipeline.backend import Floats
from spanlink.pipeline.decoding import Choice
from spanlink.pipeline.merging import NEEDED_READS, Question, merge_entities
from spanlink.pipeline.profiles import Profile
from spanlink.pipeline.rules import english_constraints
from spanlink.pipeline.voices import quoted_pronouns
from spanlink.runtime.opening import open_predictor
from spanlink.store.config import MergerConfig, RunConfig
from spanlink.store.model_folders import open_model_folder
from spanlink.store.seen import hashes_of
from spanlink.store.spec import ClusteringSpec, RankerSpec, ReadingSpec
from spanlink.training.data.predictions import Prediction, Predictor, predictions
from spanlink.training.ranking import Answered, fit_in_passes
from spanlink.training.speakers import fit_speaker_head
from spanlink.writing import replacing

# From a way to answer the merger's questions about one text, to that text's merged choices.
Merge = Callable[[Callable[[Question], Floats]], list[Choice]]

# In the run's folder:
_FILE, _SPEAKERS_FILE = "checkpoints/merger.safetensors", "checkpoints/speakers.safetensors"
_LARGEST_GROUP = 100  # mentions. A question weighs the root of its group's size, up to this


def check_merger(model: ClusteringModel, config: RunConfig) -> None:
    """Raise now for anything that would keep the model from getting its merger after the stages."""
    corpora, lender = config.merger.corpora, config.merger.borrowed_from
    for key in ("predicted_by", "speakers"):
        if getattr(config.merger, key) and not corpora:
            raise SpanlinkError(f"merger.{key} has no effect without merger.corpora")
    if not (corpora or lender):
        for key in ("merge_bias", "linker_share"):
            if getattr(config, key) and not model.merger:
                raise SpanlinkError(f"{key} has no effect on a model without a merger")
        return
    if corpora and lender:
        raise SpanlinkError("give merger.corpora or merger.borrowed_from, not both")
    if config.data.language != "en":
        raise SpanlinkError(
            f"a merger is for English, not for data.language={config.data.language}"
        )
    if not (model.reading and _reads_enough(model.reading.spec)):
        raise SpanlinkError(f"a merger needs model.reads=[{','.join(NEEDED_READS)}]")
    if "NNP" not in model.reading.spec.tags:
        raise SpanlinkError("a merger needs the Penn Treebank's tags, such as NNP, in XPOS")
    if config.merger.speakers and "person" not in model.reading.spec.types:
        raise SpanlinkError("merger.speakers needs mentions of the type person")
    if not (config.folder / _FILE).exists():  # or else the merger has been learned already
        _check_other_models("predicted_by", config.merger.predicted_by, model.reading.spec)
    if lender:
        if not getattr(open_model_folder(lender).spec, "merger", None):
            raise SpanlinkError(f"merger.borrowed_from: {lender} has no merger")
        _check_other_models("borrowed_from", [lender], model.reading.spec)


def _check_other_models(key: str, sources: Sequence[str], own: ReadingSpec) -> None:
    """Raise unless the models that predict for the merger, or lend it, read what this one does."""
    for source in sources:
        spec = open_model_folder(source).spec
        heads = spec.reading if isinstance(spec, ClusteringSpec) else None
        if not (heads and _reads_enough(heads) and heads.types == own.types):
            raise SpanlinkError(
                f"merger.{key}: {source} must read {', '.join(NEEDED_READS)}, "
                "with the same types as this model"
            )


def _reads_enough(heads: ReadingSpec) -> bool:
    return set(heads.reads) >= set(NEEDED_READS)


def borrow_merger(model: ClusteringModel, source: str) -> None:
    """Give the model another's merger and speaker head."""
    lender = load_in_torch(source).to(next(model.parameters()).device)
    assert isinstance(lender, ClusteringModel)
    model.merger, model.speaker_head = lender.merger, lender.speaker_head


def add_merger(
    model: ClusteringModel, config: RunConfig, corpora: Mapping[str, Sequence[Document]]
) -> None:
    """Give the model a merger, and any speaker head.

    The run's folder keeps them, so that resuming trains no others.
    """
    if not (path := config.folder / _FILE).exists():
        predictors = [
            Predictor(
                open_predictor(source, device=None, precision="auto").pipeline(),
                open_model_folder(source).seen,
            )
            for source in config.merger.predicted_by
        ]
        predictors.append(Predictor(model.eval().pipeline(), model.seen))
        predicted = list(predictions(corpora, predictors, config))
        torch.manual_seed(config.seed)
        has_rules = bool(model.decoding.english_rules)
        has_speakers = config.merger.speakers or model.speaker_head is not None
        merges = [_merge_of(each, has_rules, has_speakers) for each in predicted]
        merger = fit_merger(predicted, merges, config.merger)
        if config.merger.speakers:
            merged = (merge(lambda question: merger.rank(question.features)) for merge in merges)
            speaker_head = fit_speaker_head(predicted, list(merged), config.merger)
            _write(speaker_head, config.folder / _SPEAKERS_FILE)
        _write(merger, path)
    device = next(model.parameters()).device
    model.merger = _read(path).to(device)
    if config.merger.speakers:
        model.speaker_head = _read(config.folder / _SPEAKERS_FILE).to(device)
    model.seen |= hashes_of(document for documents in corpora.values() for document in documents)


def fit_merger(
    predicted: Sequence[Prediction], merges: Sequence[Merge], config: MergerConfig
) -> Ranker:
    """Train on the questions that the linker's choices raise, and then on the merger's own too."""

    def questions(merger: Ranker | None) -> Iterator[Answered]:
        for prediction, merge in zip(predicted, merges, strict=True):
            yield from _questions(prediction, merge, merger)

    if_none = "the predictions for merger.corpora hold nothing to merge"
    return fit_in_passes("merger", questions, config, if_none=if_none)


def _write(ranker: Ranker, path: Path) -> None:
    with replacing(path) as temporary:
        write_weights(ranker.state_dict(), temporary)


def _read(path: Path) -> Ranker:
    weights = read_weights(path)
    hidden_size, n_features = weights["hidden.weight"].shape
    ranker = Ranker(RankerSpec(n_features=n_features, hidden_size=hidden_size))
    ranker.load_state_dict(weights)
    return ranker.eval()


def _merge_of(prediction: Prediction, has_rules: bool, has_speakers: bool) -> Merge:
    """Merging a prediction as the finished model would."""
    document, (choices, words) = prediction.document, prediction.beliefs
    assert words
    merge = partial(merge_entities, document, choices, words)
    if not has_rules:
        return merge
    ties = english_constraints(document, choices, is_long=prediction.is_long).ties
    return partial(merge, ties=ties, aside=quoted_pronouns(document, words) if has_speakers else ())


def _questions(prediction: Prediction, merge: Merge, merger: Ranker | None) -> list[Answered]:
    """The questions that merging asks of a prediction, with the labels' answers."""
    answered = []

    @cache
    def entity_of(group: Profile, _size: int) -> int | None:  # a group grows in place
        return prediction.entity_of(group.spans)

    def answer(question: Question) -> Floats:
        group, entities, features = question
        own, *others = (entity_of(each, len(each.spans)) for each in (group, *entities))
        is_right = np.array([own is not None and other == own for other in others])
        is_known = np.array([prediction.marks_all or None not in (own, other) for other in others])
        if is_known.any():
            known = features[is_known], is_right[is_known]
            weight = math.sqrt(min(len(group.spans), _LARGEST_GROUP))
            answered.append(Answered(*known, weight, prediction.is_other_scheme))
        return merger.rank(features) if merger else features[:, 0]

    merge(answer)
    return answered
