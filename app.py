"""The app's entry point: `streamlit run app.py`."""

from graphinsight_core.ui.shared.navigation import route

route()
