"""How a schema's descriptions are encoded, and how a turn's words are matched with them."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from jodem_dst.model.descriptions import KINDS, SchemaIndex
from jodem_dst.model.inputs import SPEAKERS, Role
from jodem_dst.model.scores import MASKED

SCREEN_WIDTH = 128
FEATURES = 5
REACH = 9
"""In tokens: how far a word that matches a description speaks for its neighbours."""
GAIN = 4.0
"""Cosines are small beside the other inputs of a layer."""


class EncodedSchema(NamedTuple):
    """All that a turn needs of a schema. Entries are slots, domains, then requests."""

    identity: Tensor  # [entries, width]
    probe: Tensor  # [entries, SCREEN_WIDTH]
    text: Tensor  # [entries]
    domain: Tensor  # [entries]
    mean: Tensor  # [texts, hidden size]: unit vectors
    word_mean: Tensor  # [texts, hidden size]: unit vectors
    tokens: Tensor  # [slots, tokens, hidden size]: each as long as its word is telling
    words: Tensor  # [slots, tokens, hidden size]: unit vectors, or zeros for padding
    telling: Tensor  # [slots, tokens]
    values: Tensor  # [slots, choices]: texts, or -1


class Present(NamedTuple):
    """Each turn's own tokens, with the leading dimensions [dialogues, turns]."""

    mixed: Tensor  # [tokens, hidden size]: after the context layer
    tokens: Tensor  # [tokens, hidden size]: the encoder's, as unit vectors
    words: Tensor  # [tokens, hidden size]: their embeddings, as unit vectors
    role: Tensor  # [tokens]
    price: Tensor  # [tokens]
    likeness: Tensor  # [texts, tokens]: cosines of `tokens` with the schema's texts
    spelling: Tensor  # [texts, tokens]: cosines of `words` with them
    place: Tensor  # [tokens, tokens in view]: one-hot


def unit(vectors: Tensor) -> Tensor:
    return functional.normalize(vectors, dim=-1, eps=1e-3)


def for_texts(cosines: Tensor, texts: Tensor) -> Tensor:
    """Take rows of [dialogues, turns, texts, tokens], by [dialogues, turns, ...] numbers."""
    dialogues, turns, count = cosines.shape[:3]
    first = torch.arange(dialogues * turns, device=texts.device) * count
    first = first.view(dialogues, turns, *[1] * (texts.ndim - 2))
    return functional.embedding(texts + first, cosines.flatten(0, 2))


def maxima(features: Tensor, role: Tensor) -> Tensor:
    """Reduce [dialogues, turns, rows, features, tokens] to each speaker's largest values."""
    masks = ((role != int(speaker))[:, :, None, None].to(features.dtype) for speaker in SPEAKERS)
    return torch.cat([(features - GAIN * mask).amax(-1) for mask in masks], -1)


class Describer(nn.Module):
    """Turns the encoded texts of a schema into its queries. It runs once for each schema."""

    def __init__(self, hidden: int, width: int) -> None:
        super().__init__()
        self.own = nn.Linear(hidden, width)
        self.parent = nn.Linear(hidden, width)
        self.kinds = nn.ParameterDict({"table": torch.randn(len(KINDS), width) * 0.4})
        self.norm = nn.LayerNorm(width)
        self.probe = nn.Linear(width, SCREEN_WIDTH)
        self.telling = nn.Linear(hidden, 1)
        nn.init.orthogonal_(self.own.weight)
        nn.init.constant_(self.telling.bias, 1.5)

    def forward(self, hidden: Tensor, words: Tensor, index: SchemaIndex[Tensor]) -> EncodedSchema:
        """`hidden` and `words` are [texts, tokens, hidden size], with zeros for padding."""
        mean = unit(hidden.sum(1))
        scaled = mean * mean.shape[-1] ** 0.5
        identity = self.own(scaled[index.text]) + 0.5 * self.parent(scaled[index.domain])
        identity = self.norm(identity + functional.embedding(index.kind, self.kinds["table"]))
        slots = index.text[: index.values.shape[0]]
        tokens = hidden[slots]
        telling = self.telling(tokens).sigmoid()
        return EncodedSchema(
            identity=identity,
            probe=self.probe(identity),
            text=index.text,
            domain=index.domain,
            mean=mean,
            word_mean=unit(words.sum(1)),
            tokens=unit(tokens) * telling,
            words=words[slots],
            telling=telling[..., 0],
            values=index.values,
        )


class Screen(nn.Module):
    """One cheap logit for each slot, domain and request: whether this turn is about it."""

    def __init__(self, hidden: int, width: int) -> None:
        super().__init__()
        self.key_value = nn.Linear(hidden, 2 * SCREEN_WIDTH)
        self.summary = nn.Linear(hidden, 2 * SCREEN_WIDTH)
        self.sharpness = nn.ParameterDict({"table": torch.ones(2, 1)})
        self.matches = nn.Linear(2 * 4, SCREEN_WIDTH)
        self.decide = nn.Sequential(
            nn.LayerNorm(SCREEN_WIDTH),
            nn.Linear(SCREEN_WIDTH, 2 * SCREEN_WIDTH),
            nn.GELU(),
            nn.Linear(2 * SCREEN_WIDTH, 1),
        )

    def forward(self, present: Present, schema: EncodedSchema) -> Tensor:
        """Return [dialogues, turns, entries]."""
        cosines = present.likeness, present.spelling
        parts = [
            x.index_select(2, texts) for texts in (schema.text, schema.domain) for x in cosines
        ]
        features = GAIN * torch.stack(parts, 3)
        key, value = self.key_value(present.mixed).chunk(2, -1)
        logits = schema.probe @ key.transpose(2, 3) * SCREEN_WIDTH**-0.5
        logits = logits + (features[:, :, :, :2] * self.sharpness["table"]).sum(3)
        logits = logits + (present.role == int(Role.PADDING))[:, :, None] * MASKED
        read = logits.softmax(-1).to(value.dtype) @ value
        shift, scale = self.summary(present.mixed[:, :, :1]).chunk(2, -1)
        mixed = schema.probe * (1 + scale + read) + shift + read
        logit: Tensor = self.decide(mixed + self.matches(maxima(features, present.role)))
        return logit[..., 0] - 2


class Matcher(nn.Module):
    """Match features of the active slots, as biases for their attention and as a summary."""

    def __init__(self, width: int, biases: int) -> None:
        super().__init__()
        self.around = nn.Conv1d(FEATURES + 1, 24, REACH, padding=REACH // 2)
        self.biases = nn.ParameterDict({"table": torch.randn(biases, 24) * 0.2})
        self.direct = nn.ParameterDict({"table": torch.full((biases, FEATURES + 1), 0.15)})
        self.summary = nn.Linear(2 * FEATURES, width)

    def forward(
        self, present: Present, schema: EncodedSchema, active: Tensor, values: tuple[Tensor, Tensor]
    ) -> tuple[Tensor, Tensor]:
        """Return [dialogues, turns, slots, biases, tokens in view], and [..., slots, width].

        `values` holds the two cosines of each choice, [dialogues, turns, slots, choices, tokens].
        """

        def nearest(described: Tensor, said: Tensor) -> Tensor:
            own = functional.embedding(active, described.to(said.dtype).flatten(1))
            own = own.unflatten(-1, described.shape[1:]).flatten(2, 3)
            return (own @ said.transpose(2, 3)).unflatten(2, (active.shape[2], -1))

        dtype = present.likeness.dtype
        telling = functional.embedding(active, schema.telling)[..., None]
        cosines = [
            for_texts(present.likeness, schema.text[active]),
            nearest(schema.tokens, present.tokens.to(dtype)).amax(3),
            (nearest(schema.words, present.words.to(dtype)) * telling).amax(3),
            *(cosine.amax(3) for cosine in values),
        ]
        is_token = (present.role != int(Role.PADDING))[:, :, None, None]
        features = GAIN * torch.stack(cosines, 3) * is_token
        is_user = (present.role == int(Role.USER))[:, :, None, None].to(features.dtype)
        marked = torch.cat([features, is_user.expand_as(features[:, :, :, :1])], 3).flatten(0, 2)
        biases = self.biases["table"] @ functional.gelu(self.around(marked))
        biases = (biases + self.direct["table"] @ marked).unflatten(0, active.shape)
        spread = (biases.flatten(2, 3) @ present.place).unflatten(2, (active.shape[2], -1))
        return spread, self.summary(maxima(features, present.role))
