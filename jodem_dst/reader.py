"""From text to decisions: tokenise, run the network, decode. No state comes in here."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from jodem_dst.conversation import Conversation
from jodem_dst.decode import Decoder
from jodem_dst.errors import JodemError
from jodem_dst.folder import ModelConfig
from jodem_dst.runtimes.base import Memory, Runtime
from jodem_dst.tokens import Piece, TurnTokenizer
from jodem_dst.update import Decisions

Reading = list[Decisions]
"""The decisions of one turn: one for each of its pieces."""


class Reader:
    """Holds nothing of any dialogue, so that many threads can share it."""

    def __init__(self, config: ModelConfig, tokenize: TurnTokenizer, runtime: Runtime) -> None:
        self.config, self.tokenize, self.runtime = config, tokenize, runtime
        network = config.network
        self._decode = Decoder(
            config.slots, config.thresholds, network.closed_values, network.requests
        )

    def read(self, turn: int, system: str, user: str, memory: Memory) -> tuple[Reading, Memory]:
        """Read one more turn of a live dialogue."""
        reading = []
        for piece in self.tokenize(turn, system, user):
            window = (*memory.pieces, piece)
            scores, memory = self.runtime.step(piece, memory)
            reading.append(self._decode(scores, window))
        return reading, memory

    def read_all(
        self, conversations: Iterable[Conversation], batch_size: int | None = None
    ) -> Iterator[tuple[Conversation, list[Reading]]]:
        """Read whole dialogues, in order, holding one batch of them at a time."""
        if batch_size is not None and batch_size < 1:
            raise JodemError(f"The batch size must be at least 1, not {batch_size}.")
        source = iter(conversations)
        while True:
            batch: list[Conversation] = []
            try:
                batch.extend(islice(source, batch_size or self.runtime.batch_size))
            except JodemError:  # The dialogues before a bad one are not lost.
                yield from self._read_batch(batch)
                raise
            if not batch:
                return
            yield from self._read_batch(batch)

    def _read_batch(
        self, batch: Sequence[Conversation]
    ) -> Iterator[tuple[Conversation, list[Reading]]]:
        tokenised = [self.tokenize.conversation(conversation.turns) for conversation in batch]
        scored = self.runtime.score_all(tokenised)
        for conversation, pieces, scores in zip(batch, tokenised, scored, strict=True):
            readings: list[Reading] = [[] for _ in conversation.turns]
            for index, piece in enumerate(pieces):
                window: Sequence[Piece] = pieces[max(0, index - self.runtime.window) : index + 1]
                readings[piece.turn].append(self._decode(scores[index], window))
            yield conversation, readings
