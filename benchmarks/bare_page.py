"""The least that a Streamlit page with a slider can be."""

import streamlit as st

share = st.slider("α", 0.0, 50.0, 4.5, 0.5, key="alpha")
st.text(f"The head has {share:g}%")
