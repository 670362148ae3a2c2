"""Showing text that may hold a learner's own words, which Streamlit's usual elements would read as Markdown."""

from html import escape
from typing import Literal

import streamlit as st

type Style = Literal["", "small", "strong", "good", "warn"]


def paragraph(text: str, style: Style = "") -> str:
    """As one line of HTML."""
    role = ' role="status"' if style in ("good", "warn") else ""
    return f'<p class="plain {style}"{role}>{escape(" ".join(text.split()))}</p>'


def plain(text: str, style: Style = "") -> None:
    if text:
        st.html(paragraph(text, style))
