"""The app's pages and their addresses."""

import streamlit as st
from streamlit.navigation.page import Page

from graphinsight_core.locations import APP_FOLDER
from graphinsight_core.ui.shared import address

PAGES = ("Lesson", "Graph", "Sequence", "Ask", "Curve", "Benchmark", "Errors")
HOME = "Lesson"
_ROUTED = "routed"


def page(name: str) -> Page:
    script = APP_FOLDER / "pages" / f"{name.lower()}.py"
    # No icon: the browser would fetch a page's Material icon from the internet, for its tab.
    return st.Page(script, title=name)


def _go_home() -> None:
    # A link that names a graph or settings is meant for the page that shows them.
    address.begin("door")
    link = {key: st.query_params.get_all(key) for key in st.query_params}
    is_for_sequence = {"graph", "alpha", "beta", "gamma", "measure"} & {*link}
    st.switch_page(page("Sequence" if is_for_sequence else HOME), query_params=link)


def _show_menu() -> Page:
    # A default page loses its own address, so the default only passes visitors on.
    door = st.Page(_go_home, title="GraphInsight", default=True, visibility="hidden")
    return st.navigation([door, *map(page, PAGES)], position="top")


def route() -> None:
    current = _show_menu()
    st.session_state[_ROUTED] = True
    current.run()


def ensure_menu() -> None:
    """Streamlit skips app.py when a link to a page is a new server's first request."""
    if not st.session_state.get(_ROUTED):
        _show_menu()  # from now on, app.py runs
        st.session_state[_ROUTED] = True
        st.rerun()  # widgets drawn before it has run would lose their first click
