"""Which way of answering a config asks for."""

from amodal.conditions.completion.config import CompletionConfig
from amodal.experiment.completion.responses.adjust import Adjust
from amodal.experiment.completion.responses.choice import Choice
from amodal.experiment.completion.responses.draw import Draw
from amodal.experiment.completion.responses.method import Method
from amodal.experiment.completion.responses.tangent import Tangent

METHODS: dict[str, type[Method]] = {
    "adjust": Adjust,
    "tangent": Tangent,
    "choice": Choice,
    "draw": Draw,
}


def method_of(config: CompletionConfig) -> type[Method]:
    return METHODS[config.response.method]
