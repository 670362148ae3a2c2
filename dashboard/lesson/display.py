"""Showing text that may hold a learner's own words, which Streamlit's usual elements would read as Markdown."""

from html import escape
from typing import Literal

import streamlit as st


def plain(text: str, style: Literal["", "small", "strong", "good", "warn"] = "") -> None:
    if text:
        role = ' role="status"' if style in ("good", "warn") else ""
        st.html(f'<p class="plain {style}"{role}>{escape(text)}</p>')
