"""A chat model run inside this process. Nothing here imports torch until a reply is wanted."""

import os

from graphinsight_core.models.embedded.model import (
    DEFAULT_MODEL,
    SUGGESTED_MODELS,
    EmbeddedModel,
    what_is_missing,
)

__all__ = ["DEFAULT_MODEL", "SUGGESTED_MODELS", "EmbeddedModel", "what_is_missing"]

# By default torch's threads spin for milliseconds at each wait, which makes replies several times
# slower whenever the browser takes a core. Torch reads this once, as it is imported.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
