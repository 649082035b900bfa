"""The scores that the paper published (Cao et al., Tables 1 and 2). None was measured here."""

import pandas as pd

from graphinsight_core.methods.table import PAPER_METHODS

# fmt: off
_TABLE_1 = {
    "Mistral-7B": {
        "Overall": (0.5476, 0.5315, 0.4671, 0.5145, 0.5481, 0.5482, 0.5486, 0.5320, 0.1922, 0.6811),
        "Macro": (0.5222, 0.4323, 0.5439, 0.4249, 0.5212, 0.5205, 0.5222, 0.5001, 0.1808, 0.5846),
        "Micro": (0.5635, 0.5935, 0.4192, 0.5705, 0.5650, 0.5655, 0.5651, 0.5519, 0.1994, 0.7425),
    },
    "Llama-3-8B": {
        "Overall": (0.4513, 0.4504, 0.4173, 0.4358, 0.4551, 0.4591, 0.4559, 0.4048, 0.1434, 0.6765),
        "Macro": (0.4379, 0.4187, 0.3702, 0.4060, 0.4381, 0.4376, 0.4404, 0.4336, 0.1198, 0.5422),
        "Micro": (0.4597, 0.4702, 0.4468, 0.4545, 0.4658, 0.4726, 0.4656, 0.3869, 0.1581, 0.7605),
    },
    "Qwen2-7B": {
        "Overall": (0.5640, 0.5663, 0.5400, 0.5677, 0.5381, 0.5290, 0.5292, 0.5595, 0.2129, 0.7695),
        "Macro": (0.5644, 0.5423, 0.5366, 0.6447, 0.6017, 0.5913, 0.5958, 0.5223, 0.1915, 0.6587),
        "Micro": (0.5637, 0.5813, 0.5421, 0.5196, 0.4984, 0.4901, 0.4876, 0.5828, 0.2262, 0.8387),
    },
    "Llama-3-8B-262k": {
        "Overall": (0.7183, 0.5279, 0.5825, 0.6231, 0.7150, 0.7166, 0.7147, 0.6603, 0.5038, 0.8285),
        "Macro": (0.6218, 0.5751, 0.4652, 0.5115, 0.6189, 0.6221, 0.6183, 0.5292, 0.3529, 0.6928),
        "Micro": (0.7786, 0.4985, 0.6559, 0.6928, 0.7752, 0.7757, 0.7750, 0.7422, 0.5982, 0.9401),
    },
    "Vicuna-7B": {
        "Overall": (0.1273, 0.1147, 0.1041, 0.1066, 0.1276, 0.1277, 0.1277, 0.0862, 0.0345, 0.3557),
        "Macro": (0.1267, 0.1164, 0.0877, 0.0995, 0.1266, 0.1259, 0.1263, 0.0567, 0.0409, 0.2296),
        "Micro": (0.1276, 0.1137, 0.1144, 0.1111, 0.1282, 0.1289, 0.1285, 0.1046, 0.0306, 0.4346),
    },
}
# fmt: on
# Table 2 adds the order alone: its macro and its micro score.
_REORDERED = {
    "Mistral-7B": {"Macro": 0.5846, "Micro": 0.5639},
    "Llama-3-8B": {"Macro": 0.5422, "Micro": 0.5298},
    "Qwen2-7B": {"Macro": 0.6587, "Micro": 0.5676},
    "Llama-3-8B-262k": {"Macro": 0.6928, "Micro": 0.8477},
    "Vicuna-7B": {"Macro": 0.2296, "Micro": 0.1588},
}
MODELS = tuple(_TABLE_1)


def published() -> pd.DataFrame:
    """A row for each model, scope and method, with its `mean` score."""
    rows = [
        (model, scope, method, score)
        for model, scopes in _TABLE_1.items()
        for scope, scores in scopes.items()
        for method, score in zip(PAPER_METHODS, scores, strict=True)
    ]
    rows += [
        (model, scope, "reorder_only", score)
        for model, scopes in _REORDERED.items()
        for scope, score in scopes.items()
    ]
    return pd.DataFrame(rows, columns=["model", "scope", "method", "mean"])
