"""A page's address is its state.

Whatever decides a view is a `Field`. A page reads the fields that it needs, and those become its
address, so the address gives the same view anywhere. A link or the Back button sets them. A field
that a page does not read is kept for the visitor's return, and plays no part meanwhile.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from graphinsight_core.errors import InputError
from graphinsight_core.ui.shared.markup import shortened

T = TypeVar("T")
Link = dict[str, list[str]]
Namer = Callable[[Any], str]
_STATE = "address"


class _Kept(NamedTuple):
    link: Link
    of: tuple[str, ...]
    is_chosen: bool  # else it is a default, which may be another next time


@dataclass
class _State:
    kept: dict[str, _Kept] = field(default_factory=dict)
    changes: dict[str, int] = field(default_factory=dict)  # how often each field has changed
    known: set[str] = field(default_factory=set)  # the addresses that this tab has had
    problems: list[str] = field(default_factory=list)
    # While an address is being followed: it, the fields settled since, and those that failed.
    arrived: Link | None = None
    settled: set[str] = field(default_factory=set)
    lost: set[str] = field(default_factory=set)
    # By each control's name: how often its widget was replaced, and what that was built from.
    controls: dict[str, tuple[int, object]] = field(default_factory=dict)
    # Of the page being drawn: its name and its address so far.
    page: str = ""
    is_entering: bool = True
    shown: dict[str, Link] = field(default_factory=dict)


def _state() -> _State:
    state: _State = st.session_state.setdefault(_STATE, _State())
    return state


@dataclass(frozen=True)
class Field(Generic[T]):
    """`read` raises InputError, with the whole message, for what cannot be restored."""

    name: str
    default: T
    read: Callable[[Link], T]
    write: Callable[[T], Link]
    of: tuple[str, ...] = ()  # its subjects: fields whose change resets it
    more_keys: tuple[str, ...] = ()  # of the address, besides its name
    pinned: bool = False  # in the address even at its default, which a later day may change
    private: bool = False  # never in the address
    options: tuple[Any, ...] = ()  # what its menu or its buttons offer
    limits: Any = None  # whatever else its widget is built from

    @property
    def is_given(self) -> bool:
        """Whether a link or a person has given it a value."""
        return bool(self._given(_state()))

    def get(self) -> T:
        state = _state()
        given = self._given(state)
        try:
            value = self.read(given) if given else self.default
        except InputError as error:
            say(str(error))
            state.lost.add(self.name)
            value = self.default
        self.set(value)
        return value

    def set(self, value: T) -> None:
        self._keep(_Kept(self.write(value), self.of, self.pinned or value != self.default))

    def reset(self) -> None:
        self._keep(_Kept({}, self.of, is_chosen=False))

    def carry(self, unless: Callable[[Link], bool] = lambda link: False) -> None:
        """Keeps it in the address of a page that has no use for it, for the pages that have."""
        state = _state()
        if self.name not in state.shown and (given := self._given(state)) and not unless(given):
            self._keep(_Kept(given, self.of, is_chosen=True))

    def widget(
        self, key: str = "", then: Callable[[T], None] | None = None, *, argument: str = "value"
    ) -> dict[str, Any]:
        """The arguments that tie a Streamlit widget to it. `then` follows the user's change."""

        def take(chosen: T) -> None:
            self.set(chosen)
            if then:
                then(chosen)

        value, built_from = self.get(), (self.options, self.limits)
        first = self.options.index(value) if argument == "index" else value
        return {argument: first, **control(key or self.name, value, take, built_from)}

    def menu(self, label: str, about: str, name_of: Namer = str, **look: Any) -> T:
        """Draws it as a drop-down list, and gives its value. `key` and `then` are as above."""
        key, then = look.pop("key", ""), look.pop("then", None)
        look |= {"help": about, "format_func": name_of}
        if isinstance(self.default, list):
            tied = self.widget(key, then, argument="default")
            st.multiselect(label, self.options, select_all=False, **look, **tied)
        else:
            st.selectbox(label, self.options, **look, **self.widget(key, then, argument="index"))
        return self.get()

    def buttons(self, label: str, about: str, name_of: Namer = str, **look: Any) -> T:
        """The same as `menu`, with every option in sight."""
        look |= self.widget(look.pop("key", ""), look.pop("then", None), argument="default")
        look |= {"help": about, "format_func": name_of}
        st.segmented_control(label, self.options, required=True, **look)
        return self.get()

    def step_button(
        self, label: str, values: Sequence[T], by: int, about: str, **look: Any
    ) -> None:
        """A button that moves it one place through these values, backwards if `by` is -1."""
        to = values.index(self.get()) + by
        look |= {
            "disabled": not 0 <= to < len(values),
            "help": about,
        }
        st.button(label, on_click=self.set, args=(values[to % len(values)],), **look)

    def _given(self, state: _State) -> Link:
        if state.arrived is None or self.name in state.settled or self.private:
            kept = state.kept.get(self.name)
            return kept.link if kept and kept.is_chosen else {}
        if state.lost.intersection(self.of):  # it is about something that is not being shown
            state.lost.add(self.name)
            return {}
        return {k: state.arrived[k] for k in (self.name, *self.more_keys) if k in state.arrived}

    def _keep(self, new: _Kept) -> None:
        state = _state()
        if (old := state.kept.get(self.name)) and old.link != new.link:
            _changed(state, self.name)
        state.kept[self.name] = new
        state.settled.add(self.name)
        state.shown[self.name] = new.link if new.is_chosen and not self.private else {}


def _changed(state: _State, subject: str) -> None:
    state.changes[subject] = state.changes.get(subject, 0) + 1
    for name in [name for name, kept in state.kept.items() if subject in kept.of]:
        if state.kept.pop(name, None):
            state.shown.pop(name, None)
            _changed(state, name)


def control(name: str, value: T, take: Callable[[T], None], limits: Any = None) -> dict[str, Any]:
    """The arguments for a widget whose default is `value`. Only a person's choice reaches `take`.

    The browser sends every widget's value with every request, and Streamlit takes any difference
    for a choice. A widget that is loading or out of sight misses a value that is set through the
    session state, and sends back its old one. So a widget is never set: it is replaced.
    """
    controls = _state().controls
    replaced, old_limits = controls.get(name, (0, limits))
    key = f"{name}_{replaced}" if replaced else name
    if key in st.session_state and (st.session_state[key], old_limits) != (value, limits):
        replaced += 1
        key = f"{name}_{replaced}"
    controls[name] = replaced, limits

    def changed() -> None:
        # A request that was already on its way may still bring a replaced widget's old value.
        if controls[name][0] == replaced or st.session_state[key] != value:
            take(st.session_state[key])

    return {"key": key, "on_change": changed}


def scoped(key: str, subject: str) -> str:
    """A session key, for a draft or a message, that does not outlive a field's present value."""
    changes = _state().changes.get(subject)
    return f"{key}_{changes}" if changes else key


def say(problem: str) -> None:
    """At the top of the page, until the visitor's next action."""
    _state().problems.append(problem)


def is_arriving() -> bool:
    """Whether the page is being drawn for a link or for Back, rather than for an action on it."""
    return _state().arrived is not None


def is_entering() -> bool:
    """Whether it is being drawn for that, or for a move from another page."""
    return _state().is_entering


def begin(page: str) -> None:
    is_new, state, link = _STATE not in st.session_state, _state(), _in_browser()
    # A click may be sent before the browser has heard of its latest address, and the menu sends
    # none. So an address that this tab has had is followed only if Back or Forward brought it.
    went_back = getattr(get_script_run_ctx(), "is_history_navigation", False)
    if is_new or went_back or (link and repr(link) not in state.known):
        state.arrived, state.settled, state.lost = link, set(), set()
        state.known.add(repr(link))
    state.is_entering = page != state.page or state.arrived is not None
    state.page, state.shown = page, {}


def publish() -> None:
    state = _state()
    link = {key: values for part in state.shown.values() for key, values in part.items()}
    state.known.add(repr(dict(sorted(link.items()))))
    # Sent even if the request had it, since an earlier run may have changed it in the meantime.
    st.query_params.from_dict(link)
    state.arrived = None


def take_problems() -> list[str]:
    state = _state()
    problems, state.problems = state.problems, []
    return list(dict.fromkeys(problems))


def _in_browser() -> Link:
    return {key: st.query_params.get_all(key) for key in sorted(st.query_params)}


# The usual kinds of field. `more` are the further attributes of a Field.


def refusal(name: str, text: str, wanted: str) -> InputError:
    given = f"{name}={shortened(text, 60)}"
    return InputError(f"The address's {given} was left out, since it is not {wanted}.")


def _option(name: str, text: str, options: dict[str, T]) -> T:
    alike = (value for key, value in options.items() if key.casefold() == text.casefold())
    for value in [options[text]] if text in options else alike:
        return value
    listed = f": {', '.join(options)}" if 0 < len(options) <= 10 else ""
    raise refusal(name, text, f"among the choices here{shortened(listed, 200)}")


def one_of(name: str, options: Iterable[T], default: T | None = None, **more: Any) -> Field[T]:
    """The default is the first option, unless another is given."""
    known = {str(option): option for option in options}
    return Field(
        name,
        next(iter(known.values())) if default is None else default,
        lambda link: _option(name, link[name][-1], known),
        lambda value: {name: [str(value)]},
        options=tuple(known.values()),
        **more,
    )


def some_of(
    name: str, options: Iterable[T], default: Iterable[T] = (), **more: Any
) -> Field[list[T]]:
    known = {str(option): option for option in options}
    return Field(
        name,
        list(default),
        lambda link: [*dict.fromkeys(_option(name, each, known) for each in link[name] if each)],
        lambda values: {name: [*map(str, values)] or [""]},
        options=tuple(known.values()),
        **more,
    )


N = TypeVar("N", int, float)


def number(name: str, default: N, least: N, most: N, **more: Any) -> Field[N]:
    def read(link: Link) -> N:
        try:
            if least <= (value := type(default)(link[name][-1])) <= most:
                return value
        except ValueError:
            pass
        kind = "a whole number" if isinstance(default, int) else "a number"
        raise refusal(name, link[name][-1], f"{kind} from {least:g} to {most:g}")

    return Field(name, default, read, lambda value: {name: [f"{value:.12g}"]}, **more)


def span(name: str, least: int, most: int, **more: Any) -> Field[tuple[int, int]]:
    def read(link: Link) -> tuple[int, int]:
        found = re.fullmatch("([0-9]{1,9})-([0-9]{1,9})", link[name][-1])
        if found and least <= int(found[1]) <= int(found[2]) <= most:
            return int(found[1]), int(found[2])
        raise refusal(name, link[name][-1], f"a range within {least}-{most}")

    def write(ends: tuple[int, int]) -> Link:
        return {name: ["{}-{}".format(*ends)]}

    return Field(name, (least, most), read, write, limits=(least, most), **more)


def text(name: str, **more: Any) -> Field[str]:
    return Field(name, "", lambda link: link[name][-1], lambda value: {name: [value]}, **more)


def flag(name: str, **more: Any) -> Field[bool]:
    return Field(
        name,
        False,
        lambda link: _option(name, link[name][-1], {"0": False, "1": True}),
        lambda value: {name: [str(int(value))]},
        **more,
    )


def tabs(name: str, labels: Sequence[str]) -> tuple[str, dict[str, DeltaGenerator]]:
    """Draws tabs as a field. Gives the open one's label, and each one's place by its label."""
    chosen = one_of(name, labels)
    tied = control(name, shown := chosen.get(), chosen.set)
    # A change of default would replace them, and take the keyboard's focus from them.
    if tied["key"] not in st.session_state:
        st.session_state[f"{name}_default"] = shown
    places = st.tabs(labels, default=st.session_state[f"{name}_default"], **tied)
    return shown, dict(zip(labels, places, strict=True))
