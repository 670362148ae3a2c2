"""The Share dialog: a link and a QR code for exactly what is on the stage."""

from dataclasses import replace
from html import escape
from urllib.parse import urlencode, urlsplit

import segno
import streamlit as st

from dashboard.lesson import link, showing
from dashboard.lesson.controls import bind
from dashboard.lesson.display import plain
from dashboard.lesson.visit import Visit

THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")


def with_query(address: str, query: dict[str, str]) -> str:
    return f"{address}?{urlencode(query)}" if query else address


def qr_code(address: str) -> None:
    try:
        code = segno.make_qr(address, error="l")
    except segno.DataOverflowError:
        plain("This link holds too many points for a QR code. Send the link itself.", "warn")
    else:
        st.html(f'<img class="qr" alt="A QR code of the link" src="{code.png_data_uri(scale=6, border=3)}">')


def show(visit: Visit, frame: float | None) -> None:
    st.dialog("Share exactly this", width="large", on_dismiss=visit.touch)(contents)(visit, frame)


def contents(visit: Visit, frame: float | None) -> None:
    lesson, page = visit.lesson, st.context.url or ""
    with st.container(horizontal=True, gap="medium", key="share"):
        picture, words = st.container(width=440), st.container()
    with words:
        place = st.container()
        choose_controls(visit)
        present = bool(lesson.experiments) and st.toggle("Open in presenter mode")
        embed = st.toggle("As HTML, for a course site")
    query = link.write(lesson, visit.settings, frame) | showing.write(lesson, replace(visit.showing, present=present))
    address = with_query(page, query)
    with picture:
        qr_code(address)
    with place:
        source, title = escape(with_query(page, query | {"embed": "true"})), escape(lesson.title)
        html = f'<iframe src="{source}" title="{title}" width="100%" height="760" style="border: 0"></iframe>'
        st.code(
            html if embed else address, language=None, wrap_lines=True, height=140 if len(address) > 300 else "content"
        )
        plain("It holds the settings, the sample, the frame, drawn points, a pinned run and hidden controls.", "small")
        if lesson.source and lesson.source.personal(visit.settings):
            plain("Your file and your edits to it do not travel with the link. Others will see the usual data.", "warn")
        else:
            plain("Uploaded files do not travel with links.", "small")
        if urlsplit(page).hostname in THIS_COMPUTER:
            plain("This address opens on this computer only. For a class, start with mlalgos --classroom.", "warn")


def choose_controls(visit: Visit) -> None:
    controls = (visit.lesson.every_control[name] for name in visit.lesson.in_rail)
    labels = {each.name: each.label for each in controls if each.has_widget and each.when(visit.settings)}
    shown = [name for name in labels if name not in visit.showing.hidden]

    def choose(chosen: list[str]) -> None:
        hidden = {*visit.showing.hidden, *labels} - {*chosen}
        visit.show(hidden=tuple(name for name in visit.lesson.in_rail if name in hidden))

    if labels:
        shared = {"format_func": labels.__getitem__, "wrap": True, **bind(visit.key("shown"), shown, choose)}
        st.pills("Controls to show", list(labels), selection_mode="multi", default=shown, **shared)
