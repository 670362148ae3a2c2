"""Lesson 7.5: two voices, two microphones, and the turn that parts them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dashboard import navigation
from dashboard.charts.party import ROOM, cloud_panel, room_panel, tracks_panel
from dashboard.lesson import Choice, Experiment, Formula, Lesson, Numbers, Slider, Trial, Verdict
from dashboard.sources.party import Parties
from dashboard.stage import Each, Film, Scene
from dashboard.text import count, number, plus, tex, tex_matrix
from dashboard.widgets.players import Listen
from mlalgos import InputError
from mlalgos.arrays import Matrix, Vector
from mlalgos.ica import ICA, cost, fast_ica, nearest_rotation, whitening
from mlalgos.mixing import NEAREST, likeness, mixing_matrix, pairing

SPEAKERS = np.array([[0.8, 3.2], [3.2, 3.2]])
MICROPHONES = (1.3, 1.6, 3.0, 1.0)
MOST_SAMPLES, MAX_STEPS = 32_000, 20
CLEAN, ROUND = 0.999, 0.01  # a correlation that counts as unmixed, and a size of J that counts as Gaussian


@dataclass
class Unmixing:
    microphones: Matrix
    held: int  # the one that the ring moves
    A: Matrix
    W: Matrix  # for each stage, the matrix from the microphones to the two tracks
    costs: Vector  # J, from the whitened stage on
    likeness: Matrix  # for each stage, of each track to each source
    samples: int


def run(sounds: Matrix, microphones: tuple[float, ...], held: str, method: str, start: int) -> Unmixing:
    places = np.clip(np.reshape(microphones or MICROPHONES, (2, 2)), 0, 4)
    A = mixing_matrix(places, SPEAKERS)
    every = -(-len(sounds) // MOST_SAMPLES)
    X = (A @ sounds[::every].T).T  # all that the method is given
    try:
        model = ICA(k=2, n_steps=MAX_STEPS if method == "ica" else 0, seed=start).fit(X)
    except InputError:
        advice = "Reset the settings to move them, or choose two sounds that differ."
        raise InputError(f"The two microphones hear the same blend, so it cannot be unmixed. {advice}") from None
    white = model.whitening_
    stages = [np.eye(2), white / np.linalg.norm(white, axis=1, keepdims=True), white]
    costs = [cost(white @ (X - model.mean_).T)]
    if method == "ica":
        stages += [model.at(t).components_ for t in model.history_.steps]
        costs += list(model.history_.cost)
    W = np.array(stages)
    return Unmixing(places, int(held) - 1, A, W, np.array(costs), likeness(W @ A, np.cov(sounds.T)), len(X))


def numbers(r: Unmixing) -> dict[str, float]:
    W = {f"W{i + 1}{j + 1}": value for (i, j), value in np.ndenumerate(r.W[-1])}
    return {"correlation after": pairing(r.likeness[-1])[1], "correlation before": pairing(r.likeness[0])[1], **W}


def scene(trial: Trial[Unmixing]) -> Scene:
    r, sounds, names = trial.result, trial.data.table, trial.data.speakers

    def move(x: float, y: float) -> dict[str, list[float]]:
        places = r.microphones.copy()
        places[r.held] = np.clip([x, y], 0, ROOM)
        return {"microphones": places.ravel().tolist()}

    M = r.W @ r.A
    sentence, clean = outcome(trial)
    return Scene(
        [
            room_panel(SPEAKERS, names, r.microphones, r.A, r.held, move),
            cloud_panel(sounds, M),
            tracks_panel(sounds, M, names),
        ],
        sentence,
        tone="good" if clean else "warn",
        working=Each([working(r, stage, names) for stage in range(len(M))]),
        film=Film("Stage", np.arange(len(M)), seconds=len(M)),
        note=f"The room has no echo and no delay, unlike a real one. The method learns from {r.samples:,} moments.",
    )


def working(r: Unmixing, stage: int, names: tuple[str, ...]) -> str:
    headings = ["What the microphones hear", "Turned to PCA's axes", "Whitened: variance 1 each way", "A random turn"]
    heading = headings[stage] if stage < len(headings) else f"ICA's step {stage - 3}"
    lines = [heading + (f". J = {number(r.costs[stage - 2])}" if stage >= 2 else "")]
    for i, (first, second) in enumerate((r.W[stage] @ r.A).round(3)):
        lines.append(f"Track {i + 1} = {number(first)} × {names[0]} {plus(second)} × {names[1]}")
    return "\n".join([*lines, f"The worse track's correlation with its source: {pairing(r.likeness[stage])[1]:.5f}"])


def outcome(trial: Trial[Unmixing]) -> tuple[str, bool]:
    r = trial.result
    before, after = pairing(r.likeness[0])[1], pairing(r.likeness[-1])[1]
    reached = number(after, 6 if after > CLEAN else 3)
    result = f"the worse track's correlation with its source goes from {before:.3f} to {reached}"
    if trial["method"] == "pca":
        why = "Its axes happen to suit this room." if after > CLEAN else "Uncorrelated is not yet unmixed. Try ICA."
        return f"With PCA, {result}. {why}", after > CLEAN
    if abs(r.costs[-1]) < ROUND:
        return f"The whitened cloud is round, so no turn is better than another. By chance alone, {result}.", False
    ending = "It was told nothing of the room or the sounds." if after > CLEAN else "Some of the other is left in."
    return f"In {count(len(r.W) - 4, 'step')} of ICA, {result}. {ending}", after > CLEAN


def heard(trial: Trial[Unmixing]) -> dict[str, Vector]:
    r, method = trial.result, trial["method"].upper()
    names = [f"What microphone {r.held + 1} hears", f"Track 1, after {method}", f"Track 2, after {method}"]
    return dict(
        zip(names, np.vstack([r.A[r.held], r.W[-1] @ r.A]).astype(np.float32) @ trial.data.table.T, strict=True)
    )


def maths(trial: Trial[Unmixing]) -> list[Formula]:
    r = trial.result
    return [
        Formula(
            "The mixing",
            rf"x = As = {tex_matrix(r.A)} s",
            "s holds the two sources at one moment, each scaled to a variance of 1, and x is what the microphones "
            f"hear. Aᵢⱼ is 1 ÷ the metres from microphone i to speaker j, counted as at least {NEAREST}.",
        ),
        Formula(
            "Whitening",
            rf"z = {tex_matrix(r.W[2])} x",
            "Each row is one of PCA's axes, divided by the spread along it. The parts of z are uncorrelated, and stay "
            "so however z is turned. PCA has no way to choose among those turns.",
        ),
        Formula(
            "The cost of a turn",
            r"J = -\sum_{j=1}^{2} \left| \frac{1}{m} \sum_{i=1}^{m} \log \cosh y_j^{(i)} - 0.3746 \right| = "
            + tex(r.costs[-1]),
            f"y is z after the turn, and m = {r.samples:,}. For a Gaussian that mean is 0.3746, so J is 0. A blend "
            "of sounds is more Gaussian than its parts, so ICA seeks the turn with the lowest J.",
        ),
        Formula(
            "The result",
            rf"y = Wx = {tex_matrix(r.W[-1])} x = {tex_matrix((r.W[-1] @ r.A).round(3))} s",
            f"W is the whitening{' and then the turn' if trial['method'] == 'ica' else ', with no turn'}. The sounds "
            "are unmixed if each row of the last matrix has only one number that is not near 0.",
        ),
    ]


def table(trial: Trial[Unmixing]) -> pd.DataFrame:
    r = trial.result
    columns = {f"W{i + 1}{j + 1}": r.W[:, i, j] for i, j in np.ndindex(2, 2)}
    worse = [pairing(each)[1] for each in r.likeness]
    return pd.DataFrame({"stage": range(len(r.W)), **columns, "worse correlation": worse})


def judge_pca(trial: Trial[Unmixing]) -> Verdict:
    here, ica = (pairing(each.result.likeness[-1])[1] for each in (trial, trial.but(method="ica")))
    answer = "One voice each" if here > CLEAN else "Still a blend"
    return Verdict(answer, f"The worse track's correlation with its source is {here:.3f}. ICA reaches {ica:.5f}.")


def judge_order(trial: Trial[Unmixing]) -> Verdict:
    crossed = [pairing(trial.but(start=start).result.likeness[-1])[0] for start in range(1, 9)]
    return Verdict(
        "It varies" if len(set(crossed)) > 1 else "Always the same track",
        f"{trial.data.speakers[0]} is on track 1 after {crossed.count(False)} of the starts, and on track 2 after "
        f"{crossed.count(True)}.",
    )


def judge_gaussian(trial: Trial[Unmixing]) -> Verdict:
    r = trial.result
    return Verdict(
        "No: every turn looks alike" if abs(r.costs[-1]) < ROUND else "Yes: one turn stands out",
        f"J ends at {number(r.costs[-1], 2)}, where two voices reach "
        f"{number(trial.but(data='voices').result.costs[-1], 2)}. A perfectly round cloud has 0.",
    )


LESSON = Lesson(
    title="The cocktail party",
    question="Can two microphones tell two voices apart?",
    intro="Each microphone hears both speakers. Independent component analysis (ICA) unmixes them from the recordings "
    "alone. Listen, move a microphone, and listen again.",
    source=Parties(),
    controls=[
        Choice("method", "Unmix by", "ica", {"ica": "ICA", "pca": "PCA"}),
        Slider("start", "Random start", 1, range(1, 9), when=lambda s: s["method"] == "ica"),
        Choice("held", "Move and listen to", "1", {"1": "Mic 1", "2": "Mic 2"}),
        Listen("listen", "Listen", None, heard),
        Numbers("microphones", "The microphones", (), lambda _: {}, 4, when=lambda _: False),
    ],
    run=run,
    scene=scene,
    experiments=[
        Experiment(
            question="PCA also makes two tracks, and they are uncorrelated. What is on them?",
            answers=["One voice each", "Still a blend"],
            settings={"method": "pca"},
            judge=judge_pca,
            expected="Still a blend",
            why="PCA's first axis points where the sound is loudest, which is between the two voices. Independence "
            "asks for more than a correlation of 0.",
            flipped_by={"method": "ica"},
        ),
        Experiment(
            question="Run ICA from eight random starts. Which track gets the first speaker?",
            answers=["Always the same track", "It varies"],
            settings={"start": 2},
            judge=judge_order,
            expected="It varies",
            why="Nothing in the recordings says who is first, or whether a voice is quiet or just far away. So the "
            "sources come back up to order, sign and scale.",
            flipped_by={"method": "pca"},
        ),
        Experiment(
            question="Swap the voices for two hisses of Gaussian noise. Can ICA tell which turn unmixes them?",
            answers=["Yes: one turn stands out", "No: every turn looks alike"],
            settings={"data": "hisses"},
            judge=judge_gaussian,
            expected="No: every turn looks alike",
            why="Speech is mostly quiet with loud bursts, which gives the cloud arms. Two Gaussians make a round "
            "cloud. One Gaussian source is fine: try a voice and a hiss, on the Data tab.",
            flipped_by={"data": "voice_and_hiss"},
        ),
    ],
    maths=maths,
    slip="Uncorrelated does not mean independent. Every turn of the whitened cloud is uncorrelated, and only those "
    "that put its arms on the axes part the voices.",
    code=lambda t: [mixing_matrix, whitening, cost, *(fast_ica, nearest_rotation) * (t["method"] == "ica")],
    numbers=numbers,
    table=table,
)

if __name__ == "__main__":
    navigation.main()
