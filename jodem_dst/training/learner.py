"""From one step's examples to their loss."""

from collections.abc import Iterable, Iterator, Sequence

import torch
from torch import Tensor, nn

from jodem_dst.model.config import TrainingConfig
from jodem_dst.model.network import DescribedNetwork, LearnedNetwork, Network
from jodem_dst.model.network.batch import Batch, Packing
from jodem_dst.model.scores import AnyScores, DescribedScores
from jodem_dst.training.described_loss import as_scores, items_loss, rejection_loss, screen_loss
from jodem_dst.training.examples import Group
from jodem_dst.training.loss import acts_loss, labels_loss, marginal_loss
from jodem_dst.training.targets import Targets, make_targets


class Learner(nn.Module):
    """Encodes all of a step's turns in one call, then scores each group."""

    def __init__(self, network: Network, config: TrainingConfig) -> None:
        super().__init__()
        self.network = network
        self._measure = marginal_loss if config.loss == "marginal" else labels_loss

    def forward(self, groups: Sequence[Group]) -> Tensor:
        network, device = self.network, self.network.like.device
        chunks = [c for group in groups for example in group.examples for c in example.chunks]
        chunks += [text for group in groups if group.teaches_encoder for text in group.texts]
        packing = network.pack(chunks)
        batches = [packing.batch([example.chunks for example in g.examples]) for g in groups]
        targets = [make_targets(group.examples, group.schema, device) for group in groups]
        scored: Iterable[AnyScores[Tensor]]
        if isinstance(network, LearnedNetwork):
            encoded = network.encode_rows(packing.rows)
            scored = [network.score(encoded, batch) for batch in batches]
        else:
            scored = list(_decide(network, packing, groups, batches, targets))
        with torch.autocast(device.type, enabled=False):
            return torch.stack(list(map(self._loss, scored, groups, batches, targets))).sum()

    def _loss(
        self, scores: AnyScores[Tensor], group: Group, batch: Batch, targets: Targets
    ) -> Tensor:
        scores = type(scores)(*(x.float() if x.is_floating_point() else x for x in scores))
        loss = torch.zeros((), device=batch.turn.device)
        if isinstance(scores, DescribedScores):
            loss = screen_loss(scores, targets)
            targets = targets.of_slots(scores.active)
            loss = loss + items_loss(scores, targets) + rejection_loss(scores, targets)
            scores = as_scores(scores, group.schema)
        loss = loss + self._measure(scores, batch, targets)
        return loss + acts_loss(scores, targets) if self.network.config.requests else loss


def _decide(
    network: DescribedNetwork,
    packing: Packing,
    groups: Sequence[Group],
    batches: Sequence[Batch],
    targets: Sequence[Targets],
) -> Iterator[DescribedScores[Tensor]]:
    read = network.read(packing.rows)
    readings = {True: (packing, read)}
    if others := [text for group in groups if not group.teaches_encoder for text in group.texts]:
        apart = network.pack(others)
        with torch.no_grad():
            readings[False] = apart, network.read(apart.rows)
    schemas = {}
    for group, batch, wanted in zip(groups, batches, targets, strict=True):
        assert group.index
        if (key := id(group.texts)) not in schemas:
            source, encoded = readings[group.teaches_encoder]
            schemas[key] = network.describe(*encoded, *source.schema(group.texts, group.index))
        past, moves = network.no_past(len(group.examples)), wanted.changed | wanted.rejected
        yield network.decide(*read, batch, past, schemas[key], moves, wanted.is_noisy)[0]
