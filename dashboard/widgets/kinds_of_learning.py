"""Under the opening lesson's stage: real problems to sort by kind of learning, and two definitions."""

from typing import NamedTuple

import streamlit as st

from dashboard.lesson.display import plain


class Case(NamedTuple):
    text: str
    kind: str
    why: str


KINDS = ["Regression", "Classification", "Clustering", "Source separation", "Reinforcement learning"]
CASES = [
    Case("From past sales, predict what a house will fetch.", KINDS[0], "The label is a number: a price."),
    Case(
        "From emails that people have marked, tell which new ones are spam.", KINDS[1], "The label is one of two kinds."
    ),
    Case(
        "Group today's news reports by story, with no list of stories.",
        KINDS[2],
        "Nobody gives the answers, so it is unsupervised.",
    ),
    Case(
        "Two microphones hear two people at once. Recover each voice.",
        KINDS[3],
        "It needs no labels, but it unmixes signals and does not group examples.",
    ),
    Case(
        "Read the digit, 0 to 9, in a scan, given scans already read.",
        KINDS[1],
        "The digits are only names: 7 is not nearly 8.",
    ),
    Case(
        "Get better at draughts by playing, told only who won.",
        KINDS[4],
        "No move is labelled. A reward comes later, and it must work out what earned it.",
    ),
    Case(
        "From last year's records, predict how many bicycles will be hired tomorrow.",
        KINDS[0],
        "A count is a quantity: 501 is nearly 500.",
    ),
    Case(
        "Find what types of customer a shop has, from what they buy.", KINDS[2], "The types are not known beforehand."
    ),
]


@st.fragment
def sorter(key: str) -> None:
    """The last answer's verdict stays in view under the next case, so each case takes one click."""
    given: list[str] = st.session_state.setdefault(key, [])
    if len(given) < len(CASES):
        plain(f"{len(given) + 1} of {len(CASES)}. {CASES[len(given)].text}")
        with st.container(horizontal=True, gap="xsmall"):
            for kind in KINDS:
                st.button(kind, key=f"{key}.{len(given)}.{kind}", on_click=given.append, args=(kind,))
    else:
        right = sum(answer == case.kind for answer, case in zip(given, CASES, strict=False))
        plain(f"You sorted {right} of {len(CASES)} correctly.")
        st.button("Sort them again", on_click=given.clear)
    for answer, case in list(zip(given, CASES, strict=False))[-1:]:
        truth = f"number {len(given)} was {case.kind.lower()}"
        verdict = f"Yes, {truth}" if answer == case.kind else f"No, {truth}, not {answer.lower()}"
        plain(f"{verdict}. {case.why}", "good" if answer == case.kind else "warn")


def draw() -> None:
    game, definitions = st.columns([3, 2], gap="medium", border=True)
    with game:
        plain("Your turn: which kind of learning is it?", "strong")
        sorter("what_is_ml.sorted")
    with definitions:
        plain("Two definitions", "strong")
        plain(
            "Arthur Samuel's draughts program of 1959 improved by playing itself. The usual summary of his idea: give "
            "a computer the ability to learn without being explicitly programmed."
        )
        plain(
            "Tom Mitchell made it measurable in 1997. A program learns if its performance P at a task T improves with "
            "experience E. “How well it does”, above, is P against E."
        )
