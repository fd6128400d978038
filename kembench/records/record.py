"""The base of all that a run stores."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    # Validators are built on first use, so that a command that reads no run starts sooner.
    model_config = ConfigDict(defer_build=True)
