"""Mounting the stage in Streamlit, with its scripts and plotly.js served by this host."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from streamlit.components.v1 import declare_component

from dashboard.charts import palette

WEB = Path(__file__).with_name("web")

# Inline code is sent again with every update, so it only imports the real thing, which the browser caches.
LOADER = """
const address = (path) => new URL(path, document.baseURI).href
const [stage] = await Promise.all([import(address("%s/stage.js")), new Promise((loaded, failed) => {
  const script = Object.assign(document.createElement("script"), { src: address("%s/plotly.min.js") })
  script.onload = loaded
  script.onerror = () => failed(new Error("The charts did not load. Reload the page."))
  document.head.append(script)
})])
export default stage.mount
"""

COLOURS = {
    "ink": palette.INK,
    "muted": palette.MUTED,
    "grid": palette.GRID,
    "paper": palette.PAPER,
    "dark": palette.DARK,
}


@cache
def version() -> str:
    """Part of each address, so that no browser keeps an old script."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(WEB.iterdir()))).hexdigest()[:10]


@st.cache_resource(show_spinner=False, scope="session")
def register() -> Callable[..., Any]:
    """Declaring a folder as a component is how Streamlit is asked to serve it."""
    ours = declare_component(f"web-{version()}", path=WEB)
    theirs = declare_component(f"plotly-{plotly.__version__}", path=Path(plotly.__file__).with_name("package_data"))
    script = LOADER % (f"component/{ours.name}", f"component/{theirs.name}")
    return st.components.v2.component("stage", js=script, isolate_styles=False)


def mount(key: str, scene: bytes, state: dict[str, Any], on_actions: Callable[[object], None]) -> None:
    """Draw an encoded scene. `on_actions` gets whatever the browser sends back, unchecked."""
    payload = b'{"scene":%s,"state":%s}' % (scene, json.dumps(state | {"colours": COLOURS}).encode())
    register()(key=key, data=payload, on_actions_change=lambda: on_actions(st.session_state[key].get("actions")))
