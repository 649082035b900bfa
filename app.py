"""The app's entry point: `streamlit run app.py`."""

from graphinsight_core.ui.navigation import route

route()
