"""From text to decisions: tokenise, run the network, decode. No state comes in here."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

from jodem_dst.core.schema import Schema
from jodem_dst.core.update import Decisions
from jodem_dst.data.dialogues import Conversation
from jodem_dst.errors import JodemError
from jodem_dst.inference.decoding import Decoder
from jodem_dst.inference.runtimes.base import Memory, Runtime
from jodem_dst.inference.tokens import TurnTokenizer
from jodem_dst.model.descriptions import schema_texts
from jodem_dst.model.folder import ModelConfig
from jodem_dst.model.inputs import Chunk

TurnPrediction = list[Decisions]
"""The decisions of one turn: one for each of its chunks."""
_SCHEMAS_KEPT = 64


class Predictor:
    """Holds nothing of any dialogue, so that many threads can share it."""

    def __init__(self, config: ModelConfig, tokenize: TurnTokenizer, runtime: Runtime) -> None:
        self.config, self.tokenize, self.schema = config, tokenize, config.slot_schema
        if config.network.is_described:
            texts, index = schema_texts(self.schema)
            runtime = runtime.with_schema([tokenize.description(text) for text in texts], index)
        self.runtime = runtime
        self._decode = Decoder(config)

    def with_schema(self, schema: Schema) -> "Predictor":
        """Return a predictor for another schema, which shares this one's weights."""
        if schema == self.schema:
            return self
        if not self.config.network.is_described:
            raise JodemError(
                f"This model has learnt its slots ({self.schema.name}), and takes no other schema. "
                "Use the bundled model, or one that was trained from it."
            )
        config = self.config.model_copy(update={"slot_schema": schema})
        return Predictor(config, self.tokenize, self.runtime)

    def predict(
        self, turn: int, system: str, user: str, memory: Memory
    ) -> tuple[TurnPrediction, Memory]:
        """Read one more turn of a live dialogue."""
        prediction = []
        for chunk in self.tokenize(turn, system, user):
            window = (*memory.chunks, chunk)
            scores, memory = self.runtime.step(chunk, memory)
            prediction.append(self._decode(scores, window))
        return prediction, memory

    def predict_all(
        self, conversations: Iterable[Conversation], batch_size: int | None = None
    ) -> Iterator[tuple[Conversation, list[TurnPrediction]]]:
        """Read whole dialogues, in order, holding one batch of them at a time.

        A dialogue that has a schema of its own is read under that one.
        """
        if batch_size is not None and batch_size < 1:
            raise JodemError(f"The batch size must be at least 1, not {batch_size}.")
        source = iter(conversations)
        others: dict[int, tuple[Schema, Predictor]] = {}

        def predict(
            batch: list[Conversation],
        ) -> Iterator[tuple[Conversation, list[TurnPrediction]]]:
            for _, run in groupby(batch, lambda conversation: id(conversation.schema)):
                members = list(run)
                schema = members[0].schema or self.schema
                kept = others.pop(id(schema), None)
                others[id(schema)] = kept or (schema, self.with_schema(schema))
                if len(others) > _SCHEMAS_KEPT:
                    del others[next(iter(others))]
                yield from others[id(schema)][1]._predict_batch(members)

        while True:
            batch: list[Conversation] = []
            try:
                batch.extend(islice(source, batch_size or self.runtime.batch_size))
            except JodemError:  # The dialogues before a bad one are not lost.
                yield from predict(batch)
                raise
            if not batch:
                return
            yield from predict(batch)

    def _predict_batch(
        self, batch: Sequence[Conversation]
    ) -> Iterator[tuple[Conversation, list[TurnPrediction]]]:
        tokenised = [self.tokenize.conversation(conversation.turns) for conversation in batch]
        scored = self.runtime.score_all(tokenised)
        for conversation, chunks, scores in zip(batch, tokenised, scored, strict=True):
            predictions: list[TurnPrediction] = [[] for _ in conversation.turns]
            for index, chunk in enumerate(chunks):
                window: Sequence[Chunk] = chunks[max(0, index - self.runtime.window) : index + 1]
                predictions[chunk.turn].append(self._decode(scores[index], window))
            yield conversation, predictions
