"""A chat model run inside this process. Nothing here imports torch until a reply is wanted."""

from graphinsight_core.models.embedded.model import (
    DEFAULT_MODEL,
    PRECISIONS,
    SUGGESTED_MODELS,
    EmbeddedModel,
)

__all__ = ["DEFAULT_MODEL", "PRECISIONS", "SUGGESTED_MODELS", "EmbeddedModel"]
