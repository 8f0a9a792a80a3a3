import shutil

import numpy as np

from corpus.average import average
from jodem_dst.model.folder import TOKENIZER, WEIGHTS, Folder, writing
from jodem_dst.model.weights import Weights, write_weights


def test_each_weight_keeps_its_share_of_the_start(tmp_path):
    end = Folder.open(None)
    weights = Weights(end.path / WEIGHTS)
    with writing(tmp_path / "start", end.config) as start:
        shutil.copy(end.path / TOKENIZER, start.path)
        tripled = {name: 3 * weights.in_floats(name) for name in weights.names}
        write_weights(start.path / WEIGHTS, tripled, in_8_bits=True)
    average(tmp_path / "start", end.path, tmp_path / "out", share=0.25)
    blend = Weights(Folder.open(tmp_path / "out").path / WEIGHTS)
    for name in weights.names:
        assert np.allclose(blend.in_floats(name), 1.5 * weights.in_floats(name), rtol=0.01)
