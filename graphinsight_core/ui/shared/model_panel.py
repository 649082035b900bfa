"""The sidebar's choice of model. None of it is in the address, so no link can set it."""

from dataclasses import dataclass, replace

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.models.choice import (
    ModelChoice,
    configured_choice,
    is_locked,
    model_for,
    with_server,
)
from graphinsight_core.models.embedded import DEFAULT_MODEL, SUGGESTED_MODELS
from graphinsight_core.models.protocol import Model, short_name
from graphinsight_core.models.server import ServerCheck, ServerModel
from graphinsight_core.ui.shared.markup import literal, shortened, tag

_CHOSEN = "chosen_model"
_CHECKED = "checked_server"


@dataclass(frozen=True)
class ChosenModel:
    """A model, or the reason why the settings give none."""

    choice: ModelChoice | None = None
    model: Model | None = None
    problem: str = ""

    @property
    def label(self) -> str:
        return short_name(self.model.info.name) if self.model else "none yet"


def model_panel() -> ChosenModel:
    panel = st.popover("Model", icon=":material/smart_toy:", width="stretch", key="model_panel")
    try:
        with panel:
            choice = _locked_choice() if is_locked() else _free_choice()
        chosen: ChosenModel | None = st.session_state.get(_CHOSEN)
        if chosen is None or chosen.choice != choice:
            chosen = ChosenModel(choice, model_for(choice))
    except InputError as error:
        chosen = ChosenModel(problem=str(error))
        panel.warning(literal(chosen.problem))
    st.session_state[_CHOSEN] = chosen
    where = "" if not chosen.choice else ", on a server" if chosen.choice.server else ", embedded"
    st.html(tag("div", "quiet text", shortened(chosen.label, 60) + where))
    return chosen


def _locked_choice() -> ModelChoice:
    st.markdown("Whoever runs this app has fixed its model.")
    return configured_choice()


def _free_choice() -> ModelChoice:
    configured = configured_choice()
    engine = st.radio(
        "Where the model runs",
        ("Embedded", "Server"),
        index=int(bool(configured.server)),
        captions=("On this computer", "vLLM, or any OpenAI-compatible one"),
        horizontal=True,
        key="engine",
        help="The embedded model needs no GPU. A server can run a far bigger one.",
        persist_state="session",
    )
    return _server_choice(configured) if engine == "Server" else _embedded_choice(configured)


def _embedded_choice(configured: ModelChoice) -> ModelChoice:
    first = (not configured.server and configured.model) or DEFAULT_MODEL
    name = st.selectbox(
        "Chat model",
        list(dict.fromkeys([first, *SUGGESTED_MODELS])),
        accept_new_options=True,
        key="embedded_model",
        help="Pick one, or type any chat model's Hugging Face name or folder.",
        persist_state="session",
    ).strip()
    st.caption(f"{SUGGESTED_MODELS.get(name, 'Your own choice')}. It is fetched on first use.")
    return ModelChoice(name)


def _server_choice(configured: ModelChoice) -> ModelChoice:
    address = st.text_input(
        "Server address",
        ServerModel(configured.server).url if configured.server else "",
        placeholder="http://localhost:8000",
        key="server",
        help="Where `vllm serve` is listening.",
        persist_state="session",
    )
    api_key = st.text_input(
        "API key",
        type="password",
        autocomplete="off",
        key="api_key",
        help="Only if the server needs one. It is forgotten when this tab closes.",
        persist_state="session",
    )
    if not address.strip():
        raise InputError("Give the server's address in the sidebar's Model panel.")
    choice = with_server(configured, address, api_key)
    wanted = configured.model if choice.server == configured.server else ""
    check = _checked(replace(choice, model=""))
    names = list(dict.fromkeys(filter(None, [wanted, *(check.models if check else ())])))
    name = st.selectbox(
        "Server's model",
        names,
        index=0 if wanted or len(names) == 1 else None,
        accept_new_options=True,
        placeholder="Choose one" if names else "Its only model, or type a name",
        key=f"server_model_{hash((choice.server, *names))}",
        help="Test the connection to list the server's models.",
        persist_state="session",
    )
    return replace(choice, model=name or "")


def _checked(choice: ModelChoice) -> ServerCheck | None:
    """The latest test of this address and key, which the button renews."""
    server = ServerModel(choice.server, api_key=choice.api_key)
    if st.button("Test connection", help="Tries the address and key, and lists the models."):
        with st.spinner("Calling the server"):
            st.session_state[_CHECKED] = {choice: server.check()}
    check: ServerCheck | None = st.session_state.get(_CHECKED, {}).get(choice)
    if check:
        show = st.success if check.ok else st.info if check.models else st.error
        show(literal(check.message))
        if check.warning:
            st.warning(literal(check.warning))
    return check
