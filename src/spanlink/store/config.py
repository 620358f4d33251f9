"""A run's config as typed records. `conf/` explains each setting.

A field's default is what an older run means by leaving the key out. So a new key's default must
keep the behaviour from before it existed, whatever value `conf/` gives it.
"""

from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    Field,
    FiniteFloat,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SkipValidation,
    StrictBool,
    StrictInt,
    field_validator,
)
from pydantic.dataclasses import dataclass

from spanlink.scoring.gap import require_rule
from spanlink.settings import Below, Config, DropoutRate, EarlierDefault, Mark, checking
from spanlink.store.spec import EncoderSettings, Read, ReadingSettings
from spanlink.store.stage import Stage

Incidental = Annotated[str | None, Mark.INCIDENTAL]
Input = Annotated[str | None, Mark.PATH]
Output = Annotated[str | None, Mark.OUTPUT | Mark.INCIDENTAL]
Split = Annotated[str | list[str] | None, Mark.PATH | Mark.DATA]
_LowerCase = Annotated[bool | Literal["auto"] | None, Mark.TRANSFORMER, EarlierDefault(None)]
Bias = FiniteFloat | Annotated[list[FiniteFloat], Field(min_length=1)] | None


class _Section(BaseModel, frozen=True, extra="allow", coerce_numbers_to_str=True):
    """A user's own configs may add keys."""


class DataConfig(_Section, frozen=True):
    name: str
    recipe: Incidental = None
    language: str = "en"
    encoding: Incidental = None
    fold: Annotated[StrictInt | None, Mark.REPEAT] = None
    half: Literal[0, 1] | None = None
    hold_out: bool = False
    path: Split = None
    train: Split = None
    dev: Split = None
    test: Split = None

    @property
    def options(self) -> dict[str, Any]:
        """The keys that the corpus's reader takes."""
        unread = {"name", "recipe", "language", "half"}
        unread |= set() if self.name == "files" else {"encoding"}
        return self.model_dump(exclude_unset=True, exclude=unread)


class MixedCorpus(_Section, frozen=True):
    """A further corpus in the run's own scheme. Its other keys are its reader's."""

    weight: PositiveFloat = 1


class ReadingConfig(ReadingSettings, frozen=True):
    losses: dict[Read, NonNegativeFloat] = Field(default_factory=dict)


class ModelConfig(_Section, frozen=True):
    name: str
    module: str = ""
    task: str = ""
    recipe: Incidental = None
    overrides: Annotated[list[str] | None, Mark.INCIDENTAL] = None
    network: Annotated[  # which checks its own
        Config,
        Below("min_spans", default=0),
        Below("content_scoring", default=False),
        Below("biaffine_spans", default=False),
        Below("gate_bias", default=-2),
        Below("alignment_offset", default=True),
        Below("alignment_scale", Mark.LATER),
        Below("earlier_answers", Mark.LATER, default=False),
        Below("pair_features", default=False),
        Below("weighted_features", Mark.LATER, default=False),
    ] = {}
    losses: Annotated[Config, Below("*.boundary", Mark.LATER)] = {}  # the stages copy them
    # Of clustering systems
    linker: str | None = None
    singletons: bool | None = None
    reader: EncoderSettings | None = None
    reads: list[Read] = []
    reading: ReadingConfig = ReadingConfig()
    # Of pronoun systems
    candidates: Annotated[Config, Below("extractor", Mark.PATH)] = {}
    attention_features: Input = None
    vectors: Input = None
    head: list[int] | None = None
    parser: str = ""


@dataclass(frozen=True, kw_only=True, config={"extra": "forbid"})
class LoraSettings:
    rank: NonNegativeInt = 0
    alpha: PositiveFloat | None = None
    dropout: DropoutRate = 0


@dataclass(frozen=True, kw_only=True, config={"extra": "forbid"})
class EncoderConfig(EncoderSettings):
    lower_case: _LowerCase = None  # type: ignore[assignment]
    lora: LoraSettings = LoraSettings()
    frozen_embeddings: Annotated[StrictBool, Mark.TRANSFORMER] = False

    def as_stored(self, lower_case: bool | None) -> EncoderSettings:
        """The settings that a model keeps, once `lower_case` is worked out."""
        own = {field.name: getattr(self, field.name) for field in fields(EncoderSettings)}
        own["lower_case"] = lower_case
        return EncoderSettings(**own)


class PruningConfig(_Section, frozen=True, extra="forbid"):
    by: Input = None
    heads: Annotated[float, Field(gt=0, le=1)] = 1
    neurons: Annotated[float, Field(gt=0, le=1)] = 1


class MergerConfig(_Section, frozen=True, extra="forbid"):
    corpora: list[str] = []
    predicted_by: Annotated[list[str], Mark.PATH] = []
    borrowed_from: Annotated[str | None, Mark.PATH] = None
    speakers: StrictBool = False
    book_words: PositiveInt = 32000
    hidden_size: PositiveInt = 128
    passes: PositiveInt = 2
    epochs: PositiveInt = 6
    lr: PositiveFloat = 3e-3
    weight_decay: NonNegativeFloat = 0.5


class ScoringConfig(_Section, frozen=True, extra="forbid"):
    singletons: StrictBool
    gap_rule: Annotated[str, EarlierDefault("alias")]
    match: Literal["exact", "partial", "head"] = "exact"


class RunConfig(_Section, frozen=True):
    """All settings of a run. Make one with `of`."""

    plain: SkipValidation[Config] = Field(repr=False)  # all of it, as it is stored
    data: DataConfig
    model: ModelConfig
    encoder: EncoderConfig
    stages: dict[str, Stage]  # with those of no epochs
    scoring: ScoringConfig
    seed: Annotated[StrictInt, Field(ge=0, lt=2**63), Mark.REPEAT]
    init_from: Input = None
    top_layers: NonNegativeInt | None = None
    weights_from: Input = None
    teacher: Annotated[str | list[str] | None, Mark.PATH] = None
    mix: Annotated[
        dict[str, MixedCorpus],
        Below("*.train", Mark.PATH | Mark.DATA),
        Below("*.dev", Mark.PATH | Mark.DATA),
    ] = {}
    link_bias: Bias = None
    singleton_bias: Bias = None
    merge_bias: Bias = None
    linker_share: Bias = None
    merger: MergerConfig = MergerConfig()
    pruning: PruningConfig = PruningConfig()
    calibrate: Annotated[StrictBool | None, Mark.LATER, Below("", default=False)] = None
    english_rules: Annotated[StrictBool | None, Mark.LATER] = None
    label: Incidental = None
    zero_shot: Incidental = None
    allow_seen: Annotated[StrictBool, Mark.INCIDENTAL] = False
    checkpointing: Annotated[StrictBool, Mark.INCIDENTAL] = False
    batching: Annotated[StrictBool | None, Mark.INCIDENTAL] = None
    checkpoint_seconds: Annotated[NonNegativeFloat, Mark.INCIDENTAL] = 300
    run_dir: Output = None
    cache_dir: Output = None
    record: Output = None
    # These only choose other settings.
    for_task: Incidental = None
    bert: Annotated[Input, Mark.INCIDENTAL] = None
    defining_overrides: Annotated[list[str] | None, Mark.INCIDENTAL] = None
    # These are the arguments of Lightning's and torch's classes.
    trainer: Annotated[
        Config,
        Below("accelerator", Mark.INCIDENTAL),
        Below("strategy", Mark.INCIDENTAL),
        Below("profiler", Mark.INCIDENTAL),
        Below("detect_anomaly", Mark.INCIDENTAL),
        Below("log_every_n_steps", Mark.INCIDENTAL),
        Below("enable_*", Mark.INCIDENTAL),
        Below("num_sanity_val_steps", Mark.INCIDENTAL),
        Below("default_root_dir", Mark.OUTPUT | Mark.INCIDENTAL),
        Below("num_nodes", default=1),
        Below("accumulate_grad_batches", default=1),
        Below("gradient_clip_val", default=1),
    ] = {}
    optimizer: Annotated[Config, Below("_target_", default="torch.optim.AdamW")] = {}
    scheduler: Annotated[Config, Below("_target_", default="spanlink.training.rise_and_fall")] = {}
    callbacks: Annotated[Config, Below("*.dirpath", Mark.OUTPUT)] = {}
    logger: Annotated[Config, Mark.INCIDENTAL, Below("save_dir", Mark.OUTPUT)] = {}

    @classmethod
    def of(cls, plain: Config) -> Self:
        """Validate a resolved config."""
        with checking(""):
            config = cls.model_validate(plain | {"plain": plain})
        require_rule(config.scoring.gap_rule)
        return config

    @field_validator("stages", mode="before")
    @classmethod
    def _with_names(cls, stages: Config) -> Config:
        return {
            name: s | {"name": name} if isinstance(s, dict) else s for name, s in stages.items()
        }

    @property
    def folder(self) -> Path:
        return Path(self.run_dir or ".").expanduser()

    @property
    def trained_stages(self) -> dict[str, Stage]:
        """The stages that have epochs, in order."""
        return {name: stage for name, stage in self.stages.items() if stage.epochs}

    @property
    def teachers(self) -> list[str]:
        return [self.teacher] if isinstance(self.teacher, str) else self.teacher or []

    @property
    def other_corpora(self) -> list[str]:
        """The further corpora that any stage names."""
        return sorted({name for stage in self.stages.values() for name in stage.other_corpora})
