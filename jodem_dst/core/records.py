"""The base of every validated, immutable settings object."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Settings that do not change, in which a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid")
