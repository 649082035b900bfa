"""The sidebar's choice of model. None of it is in the address, so no link can set it."""

from dataclasses import dataclass, replace

import streamlit as st

from graphinsight_core.errors import InputError
from graphinsight_core.models.choice import (
    ModelChoice,
    configured_choice,
    is_locked,
    model_for,
    opening_choice,
    remember_choice,
    with_server,
)
from graphinsight_core.models.embedded import DEFAULT_MODEL, SUGGESTED_MODELS, what_is_missing
from graphinsight_core.models.protocol import Model, short_name
from graphinsight_core.models.server import ServerCheck, ServerModel
from graphinsight_core.ui.shared.markup import literal, quiet, shortened

_CHOSEN = "chosen_model"
_CHECKED, _OPENING = "checked_server", "opening_choice"
_VISITOR_REQUESTS = 4  # at once, so that one visitor's run cannot fill a server's queue


@dataclass(frozen=True)
class ChosenModel:
    """A model, or the reason why the settings give none."""

    choice: ModelChoice | None = None
    model: Model | None = None
    problem: str = ""

    @property
    def label(self) -> str:
        return short_name(self.model.info.name) if self.model else "none yet"

    def required(self) -> Model:
        """Raises InputError, with the reason, if there is no model."""
        if self.model is None:
            raise InputError(self.problem)
        return self.model


def model_panel() -> ChosenModel:
    panel = st.sidebar.popover(
        "Change the model", icon=":material/smart_toy:", width="stretch", key="model_panel"
    )
    try:
        with panel:
            choice = _choice()
        chosen: ChosenModel | None = st.session_state.get(_CHOSEN)
        if chosen is None or chosen.choice != choice:
            model = model_for(choice, _VISITOR_REQUESTS) if is_locked() else model_for(choice)
            if chosen:  # so the user has changed it
                remember_choice(choice)
            chosen = ChosenModel(choice, model)
    except InputError as error:
        chosen = ChosenModel(problem=str(error))
        panel.warning(literal(chosen.problem))
    st.session_state[_CHOSEN] = chosen
    where = ", on a server" if chosen.choice and chosen.choice.server else ", on this computer"
    with st.sidebar:
        said = f"New questions go to {shortened(chosen.label, 60)}{where}."
        quiet(said if chosen.model else "No model is chosen yet.")
    return chosen


def _choice() -> ModelChoice:
    if is_locked():
        st.markdown("Whoever runs this app has fixed its model.")
        return configured_choice()
    if _OPENING not in st.session_state:
        st.session_state[_OPENING] = opening_choice()
    opening: ModelChoice = st.session_state[_OPENING]
    engine = st.radio(
        "Where the model runs",
        ("Embedded", "Server"),
        index=int(bool(opening.server)),
        captions=("On this computer", "vLLM, or any OpenAI-compatible one"),
        horizontal=True,
        key="engine",
        help="The embedded model needs no GPU. A server can run a far bigger one.",
        persist_state="session",
    )
    return _server_choice(opening) if engine == "Server" else _embedded_choice(opening)


def _embedded_choice(opening: ModelChoice) -> ModelChoice:
    first = (not opening.server and opening.model) or DEFAULT_MODEL
    name = st.selectbox(
        "Chat model",
        list(dict.fromkeys([first, *SUGGESTED_MODELS])),
        accept_new_options=True,
        key="embedded_model",
        help="Pick one, or type any chat model's Hugging Face name or folder.",
        persist_state="session",
    ).strip()
    st.caption(f"{SUGGESTED_MODELS.get(name, 'Your own choice')}. It is fetched on first use.")
    if lack := what_is_missing():
        st.warning(lack)
    devices = {"": "A GPU if there is one", "cpu": "The processor", "cuda": "An NVIDIA GPU"}
    devices |= {"mps": "An Apple GPU"}
    device = st.selectbox(
        "Device",
        list(dict.fromkeys([opening.device, *devices])),
        format_func=lambda key: devices.get(key, key),
        key="device",
        help="If a GPU fails, the processor takes over, and each answer says so.",
        persist_state="session",
    )
    return ModelChoice(name, device=device)


def _server_choice(opening: ModelChoice) -> ModelChoice:
    first_url = ServerModel(opening.server).url if opening.server else ""
    address = st.text_input(
        "Server address",
        first_url,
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
        raise InputError("Give the server's address in the sidebar, under Change the model.")
    choice = with_server(configured_choice(), address, api_key)
    url = ServerModel(choice.server).url
    first, key = opening.model if url == first_url else "", f"server_model_{url}"
    name = st.session_state.get(key, first) or ""
    listed = _test_connection(replace(choice, model=name))
    # Testing only adds names to choose from: it never chooses one.
    name = st.selectbox(
        "Server's model",
        list(dict.fromkeys(filter(None, [first, *listed, name]))),
        index=0 if first else None,
        accept_new_options=True,
        placeholder="Choose one" if len(listed) > 1 else "Its only model, or type a name",
        key=key,
        help="Test the connection to list the server's models.",
        persist_state="session",
    )
    return replace(choice, model=name or "")


def _test_connection(choice: ModelChoice) -> tuple[str, ...]:
    """Shows the latest test of this choice, and gives the models that its server then listed."""
    about = "Tries the address, the key and the chosen model, and lists the server's models."
    if st.button("Test connection", help=about):
        with st.spinner("Calling the server"):
            server = ServerModel(choice.server, choice.model, choice.api_key)
            st.session_state[_CHECKED] = choice, server.check()
    latest: tuple[ModelChoice, ServerCheck] | None = st.session_state.get(_CHECKED)
    if latest is None or replace(latest[0], model=choice.model) != choice:
        return ()
    tested, check = latest
    if tested == choice:
        show = (
            st.success if check.ok else st.info if check.models and not choice.model else st.error
        )
        show(literal(check.message))
        if check.warning:
            st.warning(literal(check.warning))
    elif choice.model in check.models:
        st.success("Connected, and the server lists this model.")
    return check.models
