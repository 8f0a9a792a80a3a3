"""The network in torch, as it is defined: the reference for the faster runtimes."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from jodem_dst.errors import JodemError
from jodem_dst.inference.decoding import Floats
from jodem_dst.inference.runtimes.base import Memory, Runtime
from jodem_dst.model.inputs import Chunk
from jodem_dst.model.network import Network, Past
from jodem_dst.model.network.batch import collate
from jodem_dst.model.scores import Scores

LONGEST_IN_BULK = 1024
"""In tokens. Attention over a whole dialogue is quadratic, so a longer one goes turn by turn."""


def to_host(scores: Scores[Tensor]) -> Scores[Floats]:
    """Copy all the scores in one transfer."""
    flat = torch.cat([score.flatten() for score in scores]).float().cpu()
    parts = flat.split([score.numel() for score in scores])
    return Scores(*(p.view(score.shape).numpy() for p, score in zip(parts, scores, strict=True)))


class TorchRuntime(Runtime):
    def __init__(self, network: Network) -> None:
        super().__init__(network.config.window)
        self.network = network
        self.device = network.domain.weight.device
        self.batch_size = 32 if self.device.type == "cpu" else 256

    @torch.inference_mode()
    def score(self, chunk: Chunk, memory: Memory) -> tuple[Scores[Floats], Tensor]:
        past = self.network.no_past(1)
        if memory.chunks:
            turn, role = torch.from_numpy(memory.tokens()).to(self.device)
            past = Past(torch.cat(memory.caches, 1), turn, role, past.domain)
        if memory.domain is not None:
            past.domain.copy_(torch.from_numpy(memory.domain))
        ids, roles = torch.from_numpy(np.stack([chunk.ids, chunk.roles])[:, None]).to(self.device)
        scores, cache = self.network.step(ids, roles, past)
        return Scores(*(score[0, 0] for score in to_host(scores))), cache

    @torch.inference_mode()
    def score_all(self, dialogues: Sequence[Sequence[Chunk]]) -> list[list[Scores[Floats]]]:
        sizes = [sum(len(chunk.ids) for chunk in dialogue) for dialogue in dialogues]
        short = [i for i, size in enumerate(sizes) if 0 < size <= LONGEST_IN_BULK]
        short.sort(key=sizes.__getitem__)
        together = 4 if self.device.type == "cpu" else max(1, len(dialogues) // 4)
        results = {}
        for at in range(0, len(short), together):
            members = short[at : at + together]
            try:
                batch = collate([dialogues[i] for i in members], self.device)
                scores = to_host(self.network(batch))
            except torch.OutOfMemoryError:
                raise JodemError(
                    f"The GPU ran out of memory on {len(dialogues)} dialogues at once. "
                    "Lower --batch-size, which is `batch_size` in `Tracker.track`."
                ) from None
            for row, i in enumerate(members):
                results[i] = list(self._by_turn(Scores(*(s[row] for s in scores)), dialogues[i]))
        return [results.get(i) or list(self.steps(d)) for i, d in enumerate(dialogues)]

    def _by_turn(self, scores: Scores[Floats], chunks: Sequence[Chunk]) -> Iterator[Scores[Floats]]:
        """Cut a dialogue's scores into turns, each with the pointers of its own window."""
        edges = np.cumsum([0, *(len(chunk.ids) for chunk in chunks)])
        for index in range(len(chunks)):
            turn = Scores(*(score[index] for score in scores))
            window = slice(edges[max(0, index - self.window)], edges[index + 1])
            yield turn._replace(start=turn.start[:, window], end=turn.end[:, window])
