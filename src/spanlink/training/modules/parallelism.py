"""The parallelism baseline's LightningModule."""

from spanlink.models.pronouns.candidates import Candidates
from spanlink.models.pronouns.parallelism import ParallelismModel, load_parser
from spanlink.store.config import RunConfig
from spanlink.training.modules.pronouns import PronounModule


class ParallelismModule(PronounModule):
    @classmethod
    def make_model(cls, config: RunConfig, candidates: Candidates) -> ParallelismModel:
        return ParallelismModel(candidates, load_parser(config.model.parser))
