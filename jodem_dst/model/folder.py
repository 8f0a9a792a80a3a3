"""The model folder: a versioned config with the schema, the tokenizer and the weights."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError
from tokenizers import Tokenizer

from jodem_dst.core.records import Record
from jodem_dst.core.schema import Schema
from jodem_dst.errors import JodemError, invalid, wrong_type
from jodem_dst.model.config import NetworkConfig, Thresholds
from jodem_dst.model.inputs import GRAPH_INPUTS
from jodem_dst.model.integrity import Order, damaged, file_digest, has_hole, in_order, order_of
from jodem_dst.model.onnx_cache import is_sealed
from jodem_dst.utils.files import read_record, read_text
from jodem_dst.utils.terminal import say

FORMAT = 2
"""Format 2 records the slots' order and the files' digests."""
BUNDLED = Path(__file__).parents[1] / "bundled"
CONFIG, TOKENIZER, WEIGHTS = "jodem.json", "tokenizer.json", "model.safetensors"
CARD = "README.md"
_DIGESTED = (TOKENIZER, WEIGHTS)
_GRAPHS = [f"{name}.onnx" for name in GRAPH_INPUTS]
"""Each carries its own checksum."""
_SPARE_ROWS = 512
"""Some encoders round their vocabulary up."""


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
    model_config = ConfigDict(extra="allow")

    format: int


class _Manifest(BaseModel):
    """What format 2 adds to `jodem.json`."""

    order: Order
    sha256: dict[str, str]


@dataclass(frozen=True)
class Folder:
    """A model on disk."""

    path: Path
    config: ModelConfig

    @classmethod
    def open(cls, model: str | Path | None = None) -> "Folder":
        """Open the bundled model, a folder or a hub id, and raise unless it is whole."""
        path = BUNDLED if model is None else _locate(model)
        if missing := [
            name for name in (CONFIG, TOKENIZER, WEIGHTS) if not (path / name).is_file()
        ]:
            raise _no_model(path, missing[0])
        config, manifest = _read_config(path)
        folder = cls(path, config)
        if manifest is None:
            folder._check_unrecorded()
            return folder
        for name in _DIGESTED:
            if file_digest(path / name) != manifest.sha256.get(name):
                raise damaged(path / name, f"it is not the file that {CONFIG} records")
        return folder

    def tokenizer(self) -> Tokenizer:
        path = self.path / TOKENIZER
        try:
            tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # The library raises nothing narrower.
            raise damaged(path, error) from None
        if self.config.format == 1:  # It has no digests, so only the size can tell.
            size = tokenizer.get_vocab_size(with_added_tokens=False)
            rows = self.config.encoder.get("vocab_size", size)
            if size > rows:
                raise damaged(path, f"it has {size:,} tokens, and the encoder {rows:,}")
            if rows - size > _SPARE_ROWS:
                say(f"{path} may be another model's: it has {size:,} tokens, not {rows:,}.")
        return tokenizer

    def _check_unrecorded(self) -> None:
        """Find what can be found in format 1, which has neither digests nor an order."""
        if self.config.network.is_described:
            return
        if has_hole(self.path / WEIGHTS):
            raise damaged(self.path / WEIGHTS, "a part of it is all zeros")
        keys = list(json.loads(read_text(self.path / CONFIG)))
        # They were not written in this order. The graph's seal covers the order of the slots.
        if keys == sorted(keys) and not is_sealed(self.path / "graph.onnx", self.config):
            raise damaged(self.path / CONFIG, "its keys were sorted, which loses the slots' order")


def _read_config(path: Path) -> tuple[ModelConfig, _Manifest | None]:
    header = read_record(_Header, path / CONFIG)
    if header.format > FORMAT:
        raise JodemError(
            f"{path} has the newer model format {header.format}, and this release reads up to "
            f"{FORMAT}. Upgrade jodem-dst."
        )
    data = header.model_dump()
    try:
        manifest = _Manifest.model_validate(data) if header.format > 1 else None
        config = ModelConfig.model_validate(
            {key: value for key, value in data.items() if key not in _Manifest.model_fields}
        )
    except ValidationError as error:
        raise invalid(path / CONFIG, error) from None
    if manifest is None:
        return config.model_copy(update={"slot_schema": _snapping(config.slot_schema)}), None
    schema = in_order(config.slot_schema, manifest.order)
    if not config.network.is_described and order_of(schema) != manifest.order:
        raise damaged(path / CONFIG, "its slots are not those that the model learnt")
    return config.model_copy(update={"slot_schema": schema}), manifest


def _snapping(schema: Schema) -> Schema:
    """Format 1 has no `snap`: all its names mend slips."""
    data = schema.model_dump(exclude_defaults=True)
    for domain, name in (key for key, slot in schema.slots.items() if slot.kind == "name"):
        data["domains"][domain]["slots"][name]["snap"] = True
    return Schema.model_validate(data)


def _no_model(model: object, missing: str) -> JodemError:
    return JodemError(
        f"{model} is not a JoDeM model: it has no {missing}. "
        "Give a folder that `jodem train` wrote."
    )


def _locate(model: str | Path) -> Path:
    if not isinstance(model, str | PathLike):
        raise wrong_type("The model", model, "a folder's path or a hub id")
    path = Path(model).expanduser()
    if path.exists():
        return path
    is_hub_id = isinstance(model, str) and len(path.parts) == 2 and model[0].isalnum()
    if not is_hub_id or path.parent.exists():
        raise JodemError(f"There is no model folder at {path}. Check the path.")
    # The config comes first, so that no weights are downloaded only to be refused.
    path = _download(str(model), [CONFIG])
    if not (path / CONFIG).is_file():
        raise _no_model(model, CONFIG)
    _read_config(path)
    return _download(str(model), [CONFIG, TOKENIZER, WEIGHTS, *_GRAPHS])


def _download(hub_id: str, names: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(hub_id, allow_patterns=names))
    except Exception as error:  # The hub's errors share no base class with its HTTP client's.
        raise JodemError(
            f"{hub_id} is neither a folder nor a model that the Hugging Face hub would serve "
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
        yield Folder(draft, config)
        _write_config(draft, config)
        if path.exists():
            for own in path.iterdir():  # Files that the user keeps beside the model stay.
                if own.name not in _GRAPHS and not (draft / own.name).exists():
                    (shutil.copytree if own.is_dir() else shutil.copy2)(own, draft / own.name)
            path.rename(Path(scratch) / "old")
        draft.rename(path)


def _write_config(path: Path, config: ModelConfig) -> None:
    schema = config.slot_schema
    manifest = _Manifest(
        order=order_of(schema), sha256={name: file_digest(path / name) for name in _DIGESTED}
    )
    data = config.model_dump(mode="json", exclude={"slot_schema"}) | {"format": FORMAT}
    data["slots"] = {"version": 1} | schema.model_dump(mode="json", exclude_defaults=True)
    (path / CONFIG).write_text(json.dumps(data | manifest.model_dump(), indent=1) + "\n", "utf-8")
