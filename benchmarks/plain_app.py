"""The gradient-descent lesson as it would usually be written: default settings, Plotly Express, Plotly's frames.

It has the same data, mathematics, three panels and number of frames as pages/022_gradient_descent.py.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots


@st.cache_data
def load():
    houses = pd.read_csv(Path(__file__).parents[1] / "sample_data" / "ames.csv")
    return houses.iloc[np.random.default_rng(0).permutation(len(houses))[:50], [0, -1]].set_axis(
        ["area", "price"], axis=1
    )


st.set_page_config(layout="wide")
st.title("Gradient descent")
rates = [0.001, 0.002, 0.003, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 3]
alpha = st.sidebar.select_slider("Learning rate α", rates, 0.3)

houses = load()
X, y = np.column_stack([np.ones(len(houses)), houses["area"] / 1000]), houses["price"].to_numpy()
theta, rows = np.zeros(2), []
for step in range(1001):
    error = X @ theta - y
    gradient = X.T @ error / len(y)
    rows.append((step, *theta, error @ error / (2 * len(y))))
    if np.linalg.norm(gradient) < 2.5e-4 * y.std() or rows[-1][-1] > 1e4 * rows[0][-1]:
        break
    theta = theta - alpha * gradient
run = pd.DataFrame(rows, columns=["step", "theta0", "theta1", "J"])

theta0, theta1 = np.linspace(-200, 120, 50), np.linspace(-60, 280, 50)
J = ((theta0[None, :, None] + theta1[:, None, None] * X[:, 1] - y) ** 2).mean(axis=2) / 2
ends = np.array([houses["area"].min(), houses["area"].max()])


def moving(t):
    so_far = run.iloc[: t + 1]
    return [
        go.Scatter(x=ends, y=run["theta0"][t] + run["theta1"][t] * ends / 1000, mode="lines"),
        go.Scatter(x=so_far["theta0"], y=so_far["theta1"], mode="lines"),
        go.Scatter(x=so_far["step"], y=so_far["J"], mode="lines"),
    ]


figure = make_subplots(rows=1, cols=3, subplot_titles=["The line", "Its path", "J after each step"])
figure.add_traces(moving(len(run) - 1), rows=1, cols=[1, 2, 3])
figure.add_trace(px.scatter(houses, x="area", y="price").data[0], row=1, col=1)
figure.add_trace(go.Contour(x=theta0, y=theta1, z=J, showscale=False), row=1, col=2)
figure.add_trace(px.line(run, x="step", y="J", render_mode="svg").data[0], row=1, col=3)
if "still" not in st.query_params:  # without its film, to show how much of the time the frames take
    filmed = np.unique(np.linspace(0, len(run) - 1, 200).astype(int))
    figure.frames = [go.Frame(data=moving(t), traces=[0, 1, 2]) for t in filmed]
    at_once = {"frame": {"duration": 0, "redraw": True}, "transition": {"duration": 0}}  # or the contours vanish
    figure.update_layout(
        updatemenus=[{"type": "buttons", "buttons": [{"label": "Play", "method": "animate", "args": [None, at_once]}]}]
    )
st.plotly_chart(figure.update_layout(showlegend=False))
st.write(f"After {len(run) - 1} steps, J = {run['J'].iloc[-1]:.4g}.")
