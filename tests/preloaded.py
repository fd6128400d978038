"""What the process of forked.py does once, so that no command has to: imports and validators."""

import gc
import importlib
import pkgutil

from pydantic import BaseModel

import kembench
from kembench.catalog import Catalog

_LIBRARIES = (
    "scipy.special",
    *(f"matplotlib.backends.backend_{name}" for name in ("agg", "pdf", "svg")),
)


def build_validators(base):
    for model in base.__subclasses__():
        model.model_rebuild()
        build_validators(model)


for module in pkgutil.walk_packages(kembench.__path__, "kembench."):
    if module.name != "kembench.__main__":
        importlib.import_module(module.name)
for name in _LIBRARIES:
    importlib.import_module(name)
build_validators(BaseModel)
Catalog.load(project=None)  # for its regular expressions; each command reads the manifests anew
gc.freeze()  # or each fork's collector would touch, and so copy, every page
