import random

import pytest


@pytest.fixture(autouse=True)
def _seeded_bot():
    random.seed(0)
