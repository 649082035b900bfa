"""What is positional bias, and what does GraphInsight do about it?"""

import streamlit as st

from graphinsight_core.locations import ASSETS
from graphinsight_core.ui.lesson.parts import whatever_the_store
from graphinsight_core.ui.lesson.steps import STEPS, current_step, step_controls
from graphinsight_core.ui.shared.markup import tag
from graphinsight_core.ui.shared.workspace import open_frame

with open_frame("Lesson"):
    st.html(ASSETS / "lesson.css")
    number = current_step()
    step = STEPS[number - 1]

    with st.container(horizontal=True, vertical_alignment="center", key="lesson_bar"):
        st.html(tag("h1", "lesson-title", step.title))
        step_controls(number)
    st.html(tag("div", "idea", step.idea))

    with st.container(key=f"lesson_step_{number}"):
        whatever_the_store(step.show)
