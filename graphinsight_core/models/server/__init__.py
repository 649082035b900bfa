"""A model behind an OpenAI-compatible server, with vLLM's extras where they are there."""

from graphinsight_core.models.server.model import ServerCheck, ServerModel

__all__ = ["ServerCheck", "ServerModel"]
