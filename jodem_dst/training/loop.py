"""The training loop, on Accelerate."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import torch
from accelerate import Accelerator
from torch import Tensor

from jodem_dst.errors import JodemError
from jodem_dst.model.config import TrainingConfig
from jodem_dst.model.network import Network
from jodem_dst.training.checkpoint import Checkpoint
from jodem_dst.training.examples import Examples, Group
from jodem_dst.training.learner import Learner
from jodem_dst.utils.terminal import progress, say

CHECKPOINT_SECONDS = 60
HEAD_SPEED = 3
"""How much faster the new layers learn than the encoder."""
TOKENS_A_TURN = 35
"""The loss is scaled by this, so that a turn weighs the same whatever batch it falls in."""


@dataclass
class Loop:
    accelerator: Accelerator
    network: Network
    examples: Examples
    config: TrainingConfig
    epochs: int
    batch_tokens: int
    seed: int

    def run(self, checkpoint: Checkpoint, validate: Callable[[], str]) -> None:
        """Train, going on from `checkpoint` if it exists."""
        accelerator, world = self.accelerator, self.accelerator.num_processes
        steps = []
        for epoch in range(self.epochs):
            plan = self.examples.plan(f"{self.seed}/{epoch}", self.batch_tokens, world)
            steps += [(epoch, batches[accelerator.process_index]) for batches in plan]
        self.network.to(accelerator.device)
        if accelerator.device.type == "cpu":  # The fused kernel's backward pass is slower there.
            self.network.encoder.set_attn_implementation("eager")
        plain_optimizer = self._optimizer()
        done = checkpoint.restore(self.network, plain_optimizer)
        model, optimizer = accelerator.prepare(Learner(self.network, self.config), plain_optimizer)
        is_main = accelerator.is_main_process
        if done and is_main:
            say(f"Going on from step {done} of {len(steps)}.")

        saved_at, losses = time.monotonic(), []
        began, tokens = saved_at, 0
        with progress("Training", len(steps), done, enabled=is_main) as advance:
            for step, (epoch, batch) in list(enumerate(steps))[done:]:
                self._set_rate(plain_optimizer, step, len(steps))
                seed = f"{self.seed}/{step}/{accelerator.process_index}"
                torch.manual_seed(hash((self.seed, step, accelerator.process_index)) % 2**63)
                groups = self.examples.draw(batch, seed)
                chunks = [c for group in groups for e in group.examples for c in e.chunks]
                losses.append(self._step(model, optimizer, groups) / len(chunks))
                tokens += world * sum(len(chunk.ids) for chunk in chunks)
                advance(f"epoch {epoch + 1}, loss {fmean(losses[-100:]):.3f}")
                ends_epoch = step + 1 == len(steps) or steps[step + 1][0] != epoch
                if is_main and (ends_epoch or time.monotonic() - saved_at > CHECKPOINT_SECONDS):
                    checkpoint.save(step + 1, self.network, plain_optimizer)
                    saved_at = time.monotonic()
                if is_main and ends_epoch:
                    loss, speed = fmean(losses), tokens / (time.monotonic() - began)
                    self.network.eval()
                    say(
                        f"Epoch {epoch + 1} of {self.epochs}: loss {loss:.3f}, "
                        f"{speed:,.0f} tokens/s, {validate()}"
                    )
                    losses, began, tokens = [], time.monotonic(), 0
        self.network.eval()
        accelerator.wait_for_everyone()

    def _optimizer(self) -> torch.optim.Optimizer:
        encoder = self.network.encoder
        encoder.get_input_embeddings().requires_grad_(not self.config.freeze_embeddings)
        if self.config.freeze_embeddings and self.config.frozen_layers:
            layers = next(m for m in encoder.modules() if isinstance(m, torch.nn.ModuleList))
            encoder.requires_grad_(False)
            layers[self.config.frozen_layers :].requires_grad_(True)
        groups: dict[tuple[float, float], list[Tensor]] = {}
        for name, weight in self.network.named_parameters():
            speed = 1 if name.startswith("encoder.") else HEAD_SPEED
            # Tables of biases and queries move far from where they start, and must do so early.
            speed *= 5 if name.endswith(".table") else 1
            decay = 0.01 if name.endswith(".weight") and weight.ndim == 2 else 0
            if weight.requires_grad:
                groups.setdefault((speed, decay), []).append(weight)
        settings = [{"params": p, "speed": s, "weight_decay": d} for (s, d), p in groups.items()]
        return torch.optim.AdamW(settings, betas=(0.9, 0.98), fused=True)

    def _set_rate(self, optimizer: torch.optim.Optimizer, step: int, steps: int) -> None:
        warm_up = min(150, steps // 10 + 1)
        gone = max(0, step - warm_up) / max(1, steps - warm_up)
        share = min((step + 1) / warm_up, 1 - self.config.decay * gone)
        for group in optimizer.param_groups:
            group["lr"] = self.config.learning_rate * group["speed"] * share

    def _step(
        self, model: torch.nn.Module, optimizer: torch.optim.Optimizer, groups: Sequence[Group]
    ) -> float:
        """Take one step, and return its loss."""
        try:
            loss = model.train()(groups)
            self.accelerator.backward(loss * TOKENS_A_TURN / self.batch_tokens)
        except torch.OutOfMemoryError:
            raise JodemError(
                f"The GPU ran out of memory at a batch size of {self.batch_tokens} tokens. "
                "Lower `training.batch_tokens` in a --config file."
            ) from None
        self.accelerator.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return float(loss.item())
