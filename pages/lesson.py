"""What is positional bias, and what does GraphInsight do about it?"""

import streamlit as st

from graphinsight_core.ui.lesson.controls import STEP, step_bar, where_next
from graphinsight_core.ui.lesson.steps import ON_TOUR, step_view
from graphinsight_core.ui.shared.workspace import open_frame

with open_frame("Lesson"):
    name = STEP.get()
    with st.container(horizontal=True, vertical_alignment="center", key="lesson_bar"):
        step_bar(name)
    step_view(name).mount("lesson")
    if name.removeprefix(ON_TOUR) == "own":
        where_next()
