"""Choosing among the options that the system has just listed, as "the second one" does.

A plain pointer soon learns what the options are, and only very slowly which is meant: neither the
options' order nor the user's word for it is of any use until the other is learnt. Here the order
is counted, so that only the words are left to learn.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from jodem_dst.model.inputs import Price, Role
from jodem_dst.model.network.matching import Present
from jodem_dst.model.scores import MASKED

OPTIONS = 5
"""How many of an utterance's options are told apart."""
_MARGIN = 2.6
"""A start whose logit is this near the best one's begins an option, which runs to the next."""
_CLUES = 2 + 4 + 2
"""Whether an option is the last or the middle one, four echoes, and two extremes of price."""


class Picker(nn.Module):
    """Scores each option by its place, its price, and the user's words that echo its own."""

    def __init__(self, hidden: int, width: int) -> None:
        super().__init__()
        self.stress = nn.Linear(hidden, 3)
        self.cues = nn.Linear(hidden, 2 * (OPTIONS + _CLUES))
        self.asks = nn.Linear(width, 2 * (OPTIONS + _CLUES))
        with torch.no_grad():
            for layer in (self.cues, self.asks):
                layer.weight.mul_(0.05)
                layer.bias.zero_()
            # Of the two stresses, one starts out as "this one", and the other as "not this one".
            self.asks.bias[OPTIONS + 2 : OPTIONS + 6] = torch.tensor([2.0, -0.5, 1.0, -0.25])

    def forward(self, present: Present, query: Tensor, start: Tensor) -> Tensor:
        """Return biases to set and to reject, as [dialogues, turns, queries, 2, tokens in view].

        `start` is [dialogues, turns, queries, tokens in view]: the plain pointer's logits.
        """
        is_system = (present.role == int(Role.SYSTEM))[:, :, None]
        is_user = (present.role == int(Role.USER))[..., None]
        own = start.to(present.place.dtype) @ present.place.mT
        begins = _beginnings(own.where(is_system, MASKED)) * is_system
        place = begins.cumsum(-1)[..., None, :]
        order = torch.arange(1, OPTIONS + 1, device=query.device, dtype=place.dtype)
        member = _near(place, order[:, None]) * is_system[..., None, :]
        count = place[..., -1]

        stress = ((self.stress(present.mixed) / 4).sigmoid() * is_user).mT[:, :, :, None]
        echoes = [
            ((x @ x.mT).clamp(min=0)[:, :, None] ** 3 * stress[:, :, :2]).amax(-1)
            for x in (present.words, present.tokens)
        ]
        prices = [(present.price == int(p))[:, :, None] for p in (Price.LOWEST, Price.HIGHEST)]
        said = torch.cat([*echoes, *(price.to(stress.dtype) for price in prices)], 2)
        clues = (member.flatten(2, 3) @ said.mT).unflatten(2, (query.shape[2], -1))
        places = torch.stack([_near(count, order), _near((count + 1) / 2, order)], -1)

        # Bare embeddings keep "first" and "second" apart better than the encoder's output does.
        heard = (present.words * stress[:, :, 2, 0, :, None]).sum(2, keepdim=True)
        cues = self.cues(heard * heard.shape[-1] ** 0.5)
        weights = (self.asks(query) + cues).unflatten(-1, (2, -1))
        by_order, by_clue = weights.split([OPTIONS, _CLUES], -1)
        scores = by_order + by_clue @ torch.cat([places, clues], -1).mT
        # Less their mean, the scores leave a lone option as it was.
        exists = (count - order + 1).clamp(0, 1)[..., None, :]
        mean = (scores * exists).sum(-1, keepdim=True) / exists.sum(-1, keepdim=True).clamp(min=1)
        bias = ((scores - mean) @ member).flatten(2, 3) @ present.place
        spread: Tensor = bias.unflatten(2, (query.shape[2], 2))
        return spread


def _beginnings(logits: Tensor) -> Tensor:
    """Give nearly 1 where a logit is high and above its neighbours, and nearly 0 elsewhere."""
    padded = functional.pad(logits, (1, 1), value=MASKED)
    is_peak = (4 * (logits - torch.maximum(padded[..., :-2], padded[..., 2:]))).sigmoid()
    return is_peak * (3 * (logits - logits.amax(-1, keepdim=True) + _MARGIN)).sigmoid()


def _near(number: Tensor, other: Tensor) -> Tensor:
    return (1 - (number - other).abs()).clamp(min=0)
