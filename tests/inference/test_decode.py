"""From the network's scores to decisions, with pointers that are set by the test."""

import numpy as np
import pytest

from jodem_dst.model.scores import HOWS, Scores

TEXT = "to kings lynn from ely"


@pytest.mark.parametrize(
    ("starts", "ends", "span"),
    [
        ({"kings": 0.9}, {"kings": 0.3, "lynn": 0.6}, "kings lynn"),
        ({"kings": 0.7, "ely": 0.3}, {"lynn": 0.4, "ely": 0.6}, "kings lynn"),
        ({"[CLS]": 0.8, "ely": 0.2}, {"[CLS]": 0.8, "ely": 0.2}, None),
    ],
)
def test_the_span_is_the_likeliest_single_mention(tracker, starts, ends, span):
    predictor = tracker.predictor
    schema, [chunk] = predictor.schema, predictor.tokenize(0, "", TEXT)
    slots = len(schema.keys)
    words = ["[CLS]", *(TEXT[left:right] for left, right in chunk.offsets[1:])]

    def logits(probabilities):
        return np.log([probabilities] * slots)

    scores = Scores(
        domain=np.zeros(len(schema.domains)),
        gate=np.where([key == ("train", "destination") for key in schema.keys], 9.0, -9.0),
        how=logits([1 if how == "user" else 1e-6 for how in HOWS]),
        value=np.zeros((slots, len(schema.closed_values))),
        source=np.zeros((slots, slots + 1)),
        start=logits([starts.get(word, 1e-6) for word in words]),
        end=logits([ends.get(word, 1e-6) for word in words]),
        acts=np.full(len(schema.requests) + 2, -9.0),
    )
    [decision] = predictor._decode(scores, [chunk]).slots
    assert decision.text == span
