"""Whose work is whose: a visitor's store, and their jobs, which a reload finds again.

Only a locked app tells its visitors apart. Elsewhere there is one user, with many tabs.
"""

import re
import secrets
from collections import deque
from collections.abc import Callable, Hashable
from contextlib import suppress
from threading import Lock
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.evaluation.job import Job
from graphinsight_core.models.choice import is_locked
from graphinsight_core.store.database import Store, open_store
from graphinsight_core.store.runs import remove_expired

J = TypeVar("J", bound=Job[Any])
_VISITOR, _COOKIE, _HELD = "visitor", "graphinsight_visitor", "held_jobs"
_MOST_HELD = 12

# A job lasts while it runs, and then for as long as a tab holds it.
_jobs: WeakValueDictionary[tuple[str, type, Hashable], Any] = WeakValueDictionary()
_starting = Lock()


def visitor() -> str:
    if not is_locked():
        return ""
    if _VISITOR not in st.session_state:
        sent = str(st.context.cookies.get(_COOKIE))
        is_ours = re.fullmatch("[0-9a-f]{32}", sent)
        st.session_state[_VISITOR] = sent if is_ours else secrets.token_hex(16)
    name: str = st.session_state[_VISITOR]
    return name


def cookie_script() -> str:
    """Streamlit reads cookies but cannot set one, so assets/tab.js does."""
    return f'graphInsightKeep("{_COOKIE}={visitor()}");' if visitor() else ""


def visitor_store() -> Store:
    """Raises InputError if it is unusable."""
    store = open_store(visitor=visitor())
    with suppress(InputError):  # a full disk can still be read
        remove_expired(store)
    return store


def find_job(kind: type[J], subject: Hashable) -> J | None:
    job: J | None = _jobs.get((visitor(), kind, subject))
    if job and job not in (held := st.session_state.setdefault(_HELD, deque(maxlen=_MOST_HELD))):
        held.append(job)
    return job


def start_job(kind: type[J], subject: Hashable, start: Callable[[], J]) -> J:
    """Raises InputError for a visitor to a locked app who has one of this kind under way."""
    name = visitor()
    with _starting:
        own = (job for key, job in _jobs.items() if name and key[:2] == (name, kind))
        if busy := next((job for job in own if job.running), None):
            about = "It may have been started in a tab that has closed."
            st.button("Stop the last one", on_click=busy.stop, icon=":material/stop:", help=about)
            raise InputError(
                "In this shared app a visitor asks one such thing at a time, and your last is "
                "still under way. Wait for it, or stop it."
            )
        job = _jobs[name, kind, subject] = start()
    find_job(kind, subject)
    return job
