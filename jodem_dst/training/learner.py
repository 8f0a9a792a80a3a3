"""From one step's examples to their loss."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from jodem_dst.model.config import TrainingConfig
from jodem_dst.model.network import LearnedNetwork, Network
from jodem_dst.model.network.batch import Batch
from jodem_dst.model.scores import AnyScores, DescribedScores
from jodem_dst.training.described_loss import as_scores, items_loss, rejection_loss, screen_loss
from jodem_dst.training.examples import Group
from jodem_dst.training.loss import acts_loss, labels_loss, marginal_loss
from jodem_dst.training.targets import Targets, make_targets


class Learner(nn.Module):
    """Encodes all of a step's turns and descriptions in one call, then scores each group."""

    def __init__(self, network: Network, config: TrainingConfig) -> None:
        super().__init__()
        self.network = network
        self._measure = marginal_loss if config.loss == "marginal" else labels_loss

    def forward(self, groups: Sequence[Group]) -> Tensor:
        network, device = self.network, self.network.like.device
        chunks = [c for group in groups for example in group.examples for c in example.chunks]
        packing = network.pack([*chunks, *(text for group in groups for text in group.texts)])
        if isinstance(network, LearnedNetwork):
            encoded = network.encode_rows(packing.rows)
        else:
            read = network.read(packing.rows)
        losses, schemas = [], {}
        scores: AnyScores[Tensor]
        for group in groups:
            batch = packing.batch([example.chunks for example in group.examples])
            targets = make_targets(group.examples, group.schema, device)
            if isinstance(network, LearnedNetwork):
                scores = network.score(encoded, batch)
            else:
                if (key := id(group.texts)) not in schemas:
                    assert group.index
                    schemas[key] = network.describe(
                        *read, *packing.schema(group.texts, group.index)
                    )
                past, wanted = (
                    network.no_past(len(group.examples)),
                    targets.changed | targets.rejected,
                )
                scores, _ = network.decide(
                    *read, batch, past, schemas[key], wanted, targets.is_noisy
                )
            with torch.autocast(device.type, enabled=False):
                precise = (x.float() if x.is_floating_point() else x for x in scores)
                losses.append(self._loss(type(scores)(*precise), group, batch, targets))
        return torch.stack(losses).sum()

    def _loss(
        self, scores: AnyScores[Tensor], group: Group, batch: Batch, targets: Targets
    ) -> Tensor:
        loss = torch.zeros((), device=batch.turn.device)
        if isinstance(scores, DescribedScores):
            loss = screen_loss(scores, targets)
            targets = targets.of_slots(scores.active)
            loss = loss + items_loss(scores, targets) + rejection_loss(scores, targets)
            scores = as_scores(scores, group.schema)
        loss = loss + self._measure(scores, batch, targets)
        return loss + acts_loss(scores, targets) if self.network.config.requests else loss
