"""The model folder: a versioned config with the schema, the tokenizer and the weights."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field
from tokenizers import Tokenizer

from jodem_dst.core.records import Record
from jodem_dst.core.schema import Schema
from jodem_dst.errors import JodemError
from jodem_dst.model.config import NetworkConfig, Thresholds
from jodem_dst.model.inputs import GRAPH_INPUTS
from jodem_dst.utils.files import read_record

FORMAT = 1
BUNDLED = Path(__file__).parents[1] / "bundled"
CONFIG, TOKENIZER, WEIGHTS = "jodem.json", "tokenizer.json", "model.safetensors"
CARD = "README.md"


class ModelConfig(Record):
    """The contents of `jodem.json`."""

    format: int = FORMAT
    library_version: str
    network: NetworkConfig
    thresholds: Thresholds = Thresholds()
    encoder: dict[str, Any]
    """The encoder's configuration, as transformers writes it."""
    slot_schema: Schema = Field(validation_alias=AliasChoices("slots", "slot_schema"))


class _Header(BaseModel):
    format: int


@dataclass(frozen=True)
class Folder:
    """A model on disk."""

    path: Path
    config: ModelConfig

    @classmethod
    def open(cls, model: str | Path | None = None) -> "Folder":
        """Open the bundled model, a folder or a hub id."""
        path = BUNDLED if model is None else _locate(model)
        if missing := [
            name for name in (CONFIG, TOKENIZER, WEIGHTS) if not (path / name).is_file()
        ]:
            raise JodemError(
                f"{path} is not a JoDeM model: it has no {missing[0]}. "
                "Give a folder that `jodem train` wrote."
            )
        found = read_record(_Header, path / CONFIG).format
        if found > FORMAT:
            raise JodemError(
                f"{path} has the newer model format {found}, and this release reads up to "
                f"{FORMAT}. Upgrade jodem-dst."
            )
        return cls(path, read_record(ModelConfig, path / CONFIG))

    def tokenizer(self) -> Tokenizer:
        try:
            return Tokenizer.from_file(str(self.path / TOKENIZER))
        except Exception as error:  # The library raises nothing narrower.
            raise damaged(self.path / TOKENIZER, error) from None


def damaged(path: Path, cause: object) -> JodemError:
    reason = str(cause).strip().partition("\n")[0]
    return JodemError(f"{path} is damaged ({reason}). Copy or train the model again.")


def _locate(model: str | Path) -> Path:
    path = Path(model).expanduser()
    if path.exists():
        return path
    is_hub_id = isinstance(model, str) and len(path.parts) == 2 and model[0].isalnum()
    if not is_hub_id or path.parent.exists():
        raise JodemError(f"There is no model folder at {path}. Check the path.")
    from huggingface_hub import snapshot_download

    try:
        names = [CONFIG, TOKENIZER, WEIGHTS, *(f"{name}.onnx" for name in GRAPH_INPUTS)]
        return Path(snapshot_download(str(model), allow_patterns=names))
    except Exception as error:  # The hub's errors share no base class with its HTTP client's.
        raise JodemError(
            f"{model} is neither a folder nor a model that the Hugging Face hub would serve "
            f"({type(error).__name__}). Check the name and the connection."
        ) from None


def check_destination(path: Path, *, overwrite: bool) -> None:
    """Raise unless a model may be written at `path`."""
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    if not (path / CONFIG).is_file():
        raise JodemError(f"{path} exists and is not a model folder. Choose another --out.")
    if not overwrite:
        raise JodemError(f"{path} already holds a model. Choose another --out, or add --overwrite.")


@contextmanager
def writing(path: Path, config: ModelConfig) -> Iterator[Folder]:
    """Fill a folder beside `path`, and move it there only once it is whole."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}-") as scratch:
        draft = Path(scratch) / "new"
        draft.mkdir()
        data = config.model_dump(mode="json", exclude={"slot_schema"})
        data["slots"] = {"version": 1} | config.slot_schema.model_dump(
            mode="json", exclude_defaults=True
        )
        (draft / CONFIG).write_text(json.dumps(data, indent=1) + "\n", "utf-8")
        yield Folder(draft, config)
        if path.exists():
            for own in path.iterdir():  # Files that the user keeps beside the model stay.
                if not (draft / own.name).exists():
                    (shutil.copytree if own.is_dir() else shutil.copy2)(own, draft / own.name)
            path.rename(Path(scratch) / "old")
        draft.rename(path)
