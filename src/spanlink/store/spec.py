"""What `model.json` says of a model: all but its weights and its tokenizers' files."""

import math
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass

from spanlink.settings import DropoutRate, Mark

Read = Literal["tags", "trees", "mentions", "genders", "empty"]
Probe = dict[str, list[int]]  # some strings, and the ids that a tokenizer gave them in training

# The linear layers around the attention heads and the neurons of BERT and RoBERTa.
_BEFORE_HEADS = [f"encoder.layer.{{}}.attention.self.{role}" for role in ("query", "key", "value")]
AFTER_HEADS = "encoder.layer.{}.attention.output.dense"
_BEFORE_NEURONS = "encoder.layer.{}.intermediate.dense"
AFTER_NEURONS = "encoder.layer.{}.output.dense"


@dataclass(frozen=True, kw_only=True, config={"extra": "forbid"})
class EncoderSettings:
    """`conf/encoder/base.yaml` explains each setting."""

    name: Annotated[str, Mark.PATH]
    segment_length: int = 384
    dropped_layers: Annotated[int, Mark.TRANSFORMER] = 0
    trained_layers: Annotated[int | None, Mark.TRANSFORMER] = None
    dropout: DropoutRate | None = None
    attention_dropout: Annotated[DropoutRate | None, Mark.TRANSFORMER] = None
    lower_case: bool | None = None
    speaker_names: Annotated[bool | Literal["marked"], Mark.TRANSFORMER] = False
    pooling: Annotated[Literal["mean", "first"], Mark.TRANSFORMER] = "mean"
    standardise: Annotated[bool, Mark.TRANSFORMER] = False
    overlap: Annotated[bool, Mark.TRANSFORMER] = False
    lstm_layers: NonNegativeInt = 0
    lstm_size: Annotated[PositiveInt, Mark.LSTM] = 200
    vectors: Annotated[str | None, Mark.LSTM | Mark.PATH] = None
    cache_precision: Annotated[Literal["float32", "bfloat16"], Mark.TRANSFORMER] = "float32"


class _Spec(BaseModel, frozen=True, extra="forbid"):
    pass


class KeptUnits(_Spec, frozen=True):
    """The attention heads and feed-forward neurons that each layer of a pruned encoder keeps."""

    head_size: PositiveInt
    heads: list[list[NonNegativeInt]]
    neurons: list[list[NonNegativeInt]]

    def slices(self) -> dict[str, tuple[int, list[int]]]:
        """For each of the transformer's weights that shrinks, an axis and what it keeps of that."""
        slices: dict[str, tuple[int, list[int]]] = {}
        for layer, (heads, neurons) in enumerate(zip(self.heads, self.neurons, strict=True)):
            of_heads = [self.head_size * head + n for head in heads for n in range(self.head_size)]
            outputs = dict.fromkeys(_BEFORE_HEADS, of_heads) | {_BEFORE_NEURONS: neurons}
            for path, kept in outputs.items():
                slices |= {f"{path.format(layer)}.{part}": (0, kept) for part in ("weight", "bias")}
            for path, kept in ((AFTER_HEADS, of_heads), (AFTER_NEURONS, neurons)):
                slices[f"{path.format(layer)}.weight"] = (1, kept)
        return slices


class EncoderSpec(_Spec, frozen=True):
    settings: EncoderSettings
    probe: Probe = {}  # the LSTM has no tokenizer
    fingerprint: str | None = None  # of the pretrained weights that a compact folder builds on
    revision: str | None = None  # their commit on the hub
    kept: KeptUnits | None = None  # None: it is not pruned
    base: None = Field(default=None, exclude=True)  # older folders spell out that they have none


class ReadingSettings(_Spec, frozen=True):
    """`conf/config.yaml` explains each setting."""

    hidden_size: PositiveInt = 256
    pointer_size: PositiveInt = 64
    dropout: DropoutRate = 0.1
    informs_linker: bool = True


class ReadingSpec(ReadingSettings, frozen=True):
    """The reading heads that a model has, and the labels that they choose from."""

    reads: list[Read]
    tags: list[str] = []
    relations: list[str] = []
    types: list[str] = []


class RankerSpec(_Spec, frozen=True):
    n_features: PositiveInt
    hidden_size: PositiveInt


class CandidatesSpec(_Spec, frozen=True):
    probe: Probe | None  # of the entity extractor. None: the candidates are GAP's A and B
    types: list[str]


class Calibration(_Spec, frozen=True):
    """A slope and an offset for the logit of a link's probability, and of a mention's."""

    link: tuple[FiniteFloat, FiniteFloat] = (1, 0)
    mention: tuple[FiniteFloat, FiniteFloat] = (1, 0)

    def of_link(self, probability: float) -> float:
        return _rescaled(probability, *self.link)

    def of_mention(self, probability: float) -> float:
        return _rescaled(probability, *self.mention)


def logit(probability: float) -> float:
    """The log odds of a probability, kept finite at 0 and 1 too."""
    return math.log(max(probability, 1e-5) / max(1 - probability, 1e-5))


def _rescaled(probability: float, slope: float, offset: float) -> float:
    return (1 + math.tanh((slope * logit(probability) + offset) / 2)) / 2


class Decoding(_Spec, frozen=True):
    """How a model's scores become entities."""

    link_bias: FiniteFloat = 0
    singleton_bias: FiniteFloat = 0
    merge_bias: FiniteFloat = 0
    linker_share: FiniteFloat = 0
    calibration: Calibration = Calibration()
    language: str = "en"
    english_rules: bool = False

    def changed(self, **changes: Any) -> "Decoding":
        """A copy with other values for some fields."""
        return Decoding(**{name: getattr(self, name) for name in Decoding.model_fields} | changes)


class SpecialIds(_Spec, frozen=True):
    prefix: list[int]  # of every segment
    suffix: list[int]
    unknown: int | None
    mask: int | None


class GraphsSpec(_Spec, frozen=True):
    """What `graphs.json` says of an ONNX folder."""

    special_ids: SpecialIds
    largest_step: int | None  # of the encoder's int8 weights. None: they are float32
    sizes: dict[str, int]  # of its other files, so that one that was cut short is known


class ModelSpec(_Spec, frozen=True):
    class_name: ClassVar[str]  # as `model.json` stores it


class ClusteringSpec(ModelSpec, Decoding, frozen=True):
    class_name = "ClusteringModel"

    encoder: EncoderSpec
    network: str
    settings: dict[str, Any]  # the network checks its own
    genres: list[str]
    singletons: bool
    reader: EncoderSpec | None = None
    reading: ReadingSpec | None = None
    merger: RankerSpec | None = None
    speaker_head: RankerSpec | None = None

    @property
    def decoding(self) -> Decoding:
        return self.changed()


class MentionScorerSpec(ModelSpec, frozen=True):
    class_name = "MentionScorerModel"

    candidates: CandidatesSpec
    settings: dict[str, Any]
    encoder: EncoderSpec | None = None  # None: static vectors
    attention: Probe | None = None


class AttentionHeuristicSpec(ModelSpec, frozen=True):
    class_name = "AttentionHeuristicModel"

    candidates: CandidatesSpec
    attention: Probe
    head: list[int]


class ParallelismSpec(ModelSpec, frozen=True):
    class_name = "ParallelismModel"

    candidates: CandidatesSpec
    parser: str


SPECS: dict[str, type[ModelSpec]] = {
    spec.class_name: spec
    for spec in (ClusteringSpec, MentionScorerSpec, AttentionHeuristicSpec, ParallelismSpec)
}
