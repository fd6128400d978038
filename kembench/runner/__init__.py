"""Calling a plug-in or a model, through one interface."""

from kembench.runner.calls import INPUTS, OUTPUTS, Callee, Coins, Reply, seeded_coins
from kembench.runner.model import Model
from kembench.runner.native import Kernel, Range, Runner

__all__ = [
    "INPUTS",
    "OUTPUTS",
    "Callee",
    "Coins",
    "Kernel",
    "Model",
    "Range",
    "Reply",
    "Runner",
    "seeded_coins",
]
