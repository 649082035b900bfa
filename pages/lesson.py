"""What is positional bias, and what does GraphInsight do about it?"""

import streamlit as st

from graphinsight_core.ui.lesson.controls import STEP, own_graph, step_controls
from graphinsight_core.ui.lesson.steps import STEPS, step_view
from graphinsight_core.ui.shared.markup import tag
from graphinsight_core.ui.shared.workspace import open_frame

with open_frame("Lesson"):
    key = STEP.get()
    with st.container(horizontal=True, vertical_alignment="center", key="lesson_bar"):
        st.html(tag("h1", "lesson-title", STEPS[key].title))
        step_controls(key)
    step_view(key).mount("lesson")
    if key == "own":
        own_graph()
