"""The store as this visitor may see it."""

import secrets

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.models.choice import is_locked
from graphinsight_core.store.database import Store, open_store
from graphinsight_core.ui.markup import literal

_VISITOR = "visitor"


def open_visitor_store() -> Store:
    visitor = st.session_state.setdefault(_VISITOR, secrets.token_hex(16)) if is_locked() else ""
    return open_store(visitor=visitor)


def visitor_store() -> Store:
    """If it is unusable, says why and ends the page."""
    try:
        return open_visitor_store()
    except InputError as error:
        st.error(literal(str(error)))
        st.stop()
