"""A toy corpus, a tiny random encoder, and a model that is trained on them in seconds."""

import json
import string
from random import Random

import pytest

from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.model.config import NAMED, Config

SIZE, TOPPING = ("order", "size"), ("order", "topping")
TOPPINGS = "ham egg corn tuna kale leek feta brie beef fig yam pea cod".split()
PIZZERIA = {
    "domains": {
        "order": {
            "description": "A pizza",
            "slots": {
                "size": {
                    "kind": "closed",
                    "values": ["small", "large"],
                    "description": "How large",
                },
                "topping": {"description": "Which topping"},
                "extras": {"kind": "list"},
                "pizzas": {"kind": "count"},
            },
            "requests": ["price"],
        },
        "delivery": {"slots": {"time": {"kind": "time"}}},
    }
}


def orders(count, seed):
    rng = Random(seed)
    for number in range(count):
        size, topping = rng.choice(("small", "large")), rng.choice(TOPPINGS)
        state = {SIZE: size, TOPPING: topping}
        turns = (
            Turn(f"a {size} pizza", "", {SIZE: size}, ()),
            Turn(f"with {topping}", "which topping", state, ()),
            Turn("how much", "fine", state, (("order", "price"),)),
        )
        yield Conversation(f"{seed}-{number}", turns)


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A folder with train.jsonl, test.jsonl, and each named configuration in a tiny form."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("toy")
    for name, count in (("train", 60), ("test", 20)):
        lines = (json.dumps(dialogue.to_log()) + "\n" for dialogue in orders(count, name))
        (folder / f"{name}.jsonl").write_text("".join(lines))
    words = "[PAD] [UNK] [CLS] [SEP] [MASK] small large pizza with which topping how much fine"
    letters = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
    vocabulary = {word: n for n, word in enumerate([*words.split(), *TOPPINGS, *letters])}
    BertTokenizer(vocabulary).save_pretrained(folder / "encoder")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    encoder = BertModel(BertConfig(vocab_size=len(vocabulary), intermediate_size=64, **sizes))
    encoder.save_pretrained(folder / "encoder")
    network = {"encoder": str(folder / "encoder"), "width": 32, "max_tokens": 32}
    training = {"learning_rate": 3e-3, "freeze_embeddings": False, "epochs": 15, "noise": 0}
    for name, named in NAMED.items():
        config = Config(
            network=named.network.model_copy(update=network),
            training=named.training.model_copy(update=training),
        )
        (folder / f"{name}.json").write_text(config.model_dump_json())
    return folder


@pytest.fixture(scope="session")
def toy_model(toy):
    from jodem_dst.model.config import find_config
    from jodem_dst.training.run import Job, train

    config = find_config(str(toy / "default.json"))
    train(Job(toy / "train.jsonl", toy / "model", config, device="cpu"))
    return toy / "model"
