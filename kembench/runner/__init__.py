"""Calling a plug-in or a model, through one interface."""

from kembench.runner.calls import Callee, Coins, Reply, flip, seeded_coins
from kembench.runner.model import Model
from kembench.runner.native import Kernel, Range, Runner

__all__ = [
    "Callee",
    "Coins",
    "Kernel",
    "Model",
    "Range",
    "Reply",
    "Runner",
    "flip",
    "seeded_coins",
]
