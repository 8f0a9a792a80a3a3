"""The switches of the network and of its training, and the two named configurations."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from jodem_dst.core.records import Record
from jodem_dst.errors import unknown
from jodem_dst.utils.files import read_record


class NetworkConfig(Record):
    """What the network is made of."""

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    max_tokens: int = Field(default=160, ge=8)
    """A longer turn is read in chunks."""
    window: int = Field(default=7, ge=0, le=32)
    """How many earlier turns are read."""
    attention: Literal["memory", "user", "self", "none"] = "memory"
    """`user` is Eq. 3; `self` and `none` are the variations of Table 3."""
    heads: Literal["described", "query", "linear"] = "query"
    """`described` reads any schema. `query` learns a vector a slot. `linear` is Eq. 4 to 6."""
    width: int = Field(default=256, ge=8, multiple_of=8)
    carry_domain: bool = False
    """Eq. 2 takes γ from the last turn; otherwise γ = E."""
    limit_to_domain: bool = False
    closed_values: bool = True
    requests: bool = True

    @property
    def is_described(self) -> bool:
        return self.heads == "described"


class TrainingConfig(Record):
    """How the network learns."""

    loss: Literal["marginal", "labels"] = "marginal"
    epochs: int | None = Field(default=None, ge=1)
    """None suits the number to the size of the corpus."""
    learning_rate: float = Field(default=2e-4, gt=0)
    decay: float = Field(default=1, ge=0, le=1)
    """The share of the learning rate that is gone by the last step."""
    batch_tokens: int | None = Field(default=None, ge=1)
    """None suits the number to the size of the corpus."""
    dropout: float = Field(default=0.0, ge=0, lt=1)
    freeze_embeddings: bool = True
    frozen_layers: int = Field(default=0, ge=0)
    """How many of the encoder's lowest layers do not learn. It needs `freeze_embeddings`."""
    substitution: float = Field(default=0.3, ge=0, le=1)
    """The share of open values that are replaced."""
    noise: float = Field(default=0.15, ge=0, le=1)
    """The share of dialogues that get typos and spoken numbers."""
    repair_labels: bool | None = None
    """Whether to mend the usual slips in MultiWOZ's labels. None does so for MultiWOZ alone."""
    omission: float | None = Field(default=None, ge=0, lt=1)
    """The assumed chance that a true value is unlabelled. None is 0.1 for MultiWOZ, or else 0."""
    tune: bool = True
    """Choose thresholds and calibration on the validation data."""
    storage: Literal["float32", "int8"] = "float32"


class Thresholds(Record):
    """How probabilities become decisions."""

    gate: float = 0.5
    request: float = 0.5
    confidence_scale: float = 1.0
    confidence_shift: float = 0.0


class Config(Record):
    """What `jodem train --config` takes."""

    version: Literal[1] = 1
    network: NetworkConfig = NetworkConfig()
    training: TrainingConfig = TrainingConfig()


NAMED = {
    "default": Config(),
    "paper": Config(
        network=NetworkConfig(
            encoder="google-bert/bert-base-uncased",
            max_tokens=256,
            window=0,
            attention="user",
            heads="linear",
            carry_domain=True,
            limit_to_domain=True,
            closed_values=False,
            requests=False,
        ),
        training=TrainingConfig(
            loss="labels",
            epochs=25,
            learning_rate=5e-5,
            dropout=0.1,
            freeze_embeddings=False,
            substitution=0,
            noise=0,
            repair_labels=False,
            omission=0,
            tune=False,
        ),
    ),
}


def find_config(name: str) -> Config:
    """Return a named configuration, or read one from a file."""
    if name in NAMED:
        return NAMED[name]
    if not Path(name).is_file():
        raise unknown("configuration", name, [*NAMED, "or the path of a JSON file"])
    return read_record(Config, Path(name))
