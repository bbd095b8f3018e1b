"""Which way of answering a config asks for."""

from amodal.conditions.completion.config import CompletionConfig
from amodal.experiment.completion.responses.adjust import Adjust
from amodal.experiment.completion.responses.method import Method


def method_of(config: CompletionConfig) -> type[Method]:
    return Adjust
