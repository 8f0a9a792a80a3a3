"""The parts of a ConvLab config that describe the system's policy. Reading needs no ConvLab."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from jodem_dst.errors import JodemError, invalid


class Part(BaseModel):
    class_path: str
    ini_params: dict[str, Any] = {}


class Training(BaseModel):
    seed: int = 0
    load_path: str | None = None
    use_pretrained_initialisation: bool = False


class PolicyConfig(BaseModel):
    model: Training = Training()
    vectorizer_sys: dict[str, Part] = Field({}, max_length=1)
    policy_sys: dict[str, Part] = Field({}, max_length=1)
    """ConvLab's configs leave the policy's class to the trainer. This names another."""


def read_config(path: Path) -> PolicyConfig:
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise JodemError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except ValueError as error:
        raise JodemError(f"{path} is not JSON ({error}). Give a ConvLab config.") from None
    if not isinstance(data, dict) or not (data.get("vectorizer_sys") or data.get("policy_sys")):
        raise JodemError(
            f"{path} describes no policy. Give a ConvLab config with vectorizer_sys or policy_sys."
        )
    try:
        config = PolicyConfig.model_validate(data)
    except ValidationError as error:
        raise invalid(path, error) from None
    if config.model.use_pretrained_initialisation and not config.model.load_path:
        raise JodemError(
            f"{path} asks for weights that ConvLab would download. Set model.load_path to a "
            "checkpoint."
        )
    return config
