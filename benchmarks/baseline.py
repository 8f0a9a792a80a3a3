"""The yardstick: one fp32 BERT-base pass over 180 tokens, which is TripPy's work for a turn."""

import time
from statistics import median

import torch
from transformers import BertConfig, BertModel


def baseline_seconds(device: str = "cpu") -> float:
    """Random weights cost what trained ones do, and need no download."""
    bert = BertModel(BertConfig()).to(device).eval()
    ids, times = torch.randint(1000, 30000, (1, 180), device=device), []
    with torch.inference_mode():
        for _ in range(23):
            start = time.perf_counter()
            bert(ids).pooler_output.cpu()
            times.append(time.perf_counter() - start)
    return median(times[3:])
