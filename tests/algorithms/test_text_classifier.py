import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import linear_model
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_val_score

from mlalgos import InputError
from mlalgos.bags import PIECE, bag_of
from mlalgos.text_classifier import IDEAS, TextClassifier, feature_of

TEXTS = ["WIN a prize! Ring 09061234567", "win win £100", "see you at 6", "are you home?", "ring me, you", "Free prize"]
KINDS = ["spam", "spam", "ham", "ham", "ham", "spam"]


def test_each_idea_by_hand():
    found = {idea: [feature_of(piece, idea) for piece in PIECE.findall("Claims £50")] for idea in IDEAS}
    assert found == {
        "words": ["claims", "", ""],
        "capitals": ["Claims", "", ""],
        "stems": ["claim", "", ""],
        "signs": ["claims", "£", ""],
        "numbers": ["claims", "", "2-digit number"],
        "both": ["claims", "£", "2-digit number"],
    }


@pytest.mark.parametrize("idea", IDEAS)
def test_it_matches_scikit_learn_on_the_same_features(idea):
    ours = TextClassifier(idea=idea, lam=0.5, tol=1e-9).fit(TEXTS, KINDS)
    words = CountVectorizer(analyzer=lambda text: {feature_of(piece, idea) for piece in PIECE.findall(text)} - {""})
    theirs = linear_model.LogisticRegression(alpha=0.5, tol=1e-10).fit(words.fit_transform(TEXTS), KINDS)
    new = ["You win!", "", "unheard of"]
    assert ours.predict_proba(new) == pytest.approx(theirs.predict_proba(words.transform(new)), abs=1e-5)
    assert ours.predict(TEXTS).tolist() == KINDS


def test_the_vocabulary_comes_from_the_training_texts_alone():
    training = bag_of(TEXTS)[np.array([3, 1, 2])]
    model = TextClassifier(idea="words").fit(training, ["ham", "spam", "ham"])
    assert model.vocabulary_ == ["you", "are", "at", "home", "see", "win"]


@given(st.lists(st.text("aB 1£é", max_size=12), min_size=1, max_size=5))
def test_a_text_scores_the_same_alone_and_among_others(texts):
    model = TextClassifier().fit(TEXTS, KINDS)
    assert model.decision_function(texts) == pytest.approx([model.decision_function([text])[0] for text in texts])


@given(st.lists(st.text("aB 1²£é_\n\x1c", max_size=12), min_size=1, max_size=5))
def test_a_bag_holds_the_pieces_of_each_text(texts):
    bag = bag_of(texts)
    held = [[bag.pieces[j] for j in bag.held.columns[bag.held.rows == i]] for i in range(len(texts))]
    assert held == [PIECE.findall(text) for text in texts]


def test_texts_with_no_words_give_the_commonest_class():
    assert TextClassifier().fit(["", " ", ""], [0, 1, 1]).predict(["hello"]).tolist() == [1]


def test_an_earlier_step_equals_a_shorter_fit():
    with pytest.warns(UserWarning, match="had not converged"):
        short = TextClassifier(n_steps=2).fit(TEXTS, KINDS)
    assert TextClassifier().fit(TEXTS, KINDS).at(2).theta_ == pytest.approx(short.theta_)


def test_scikit_learn_can_cross_validate_it():
    assert cross_val_score(TextClassifier(), pd.Series(TEXTS * 3), KINDS * 3, cv=3).mean() > 0.8


@pytest.mark.parametrize(
    ("texts", "y", "cause"),
    [
        ([], [], "one or more texts"),
        ("one text", [1], "a list"),
        (["a", None], [0, 1], "no gaps"),
        (["a", "b"], [0], "2 rows"),
        (["a", "b"], [0, 0], "at least two"),
        (["a", "b", "c"], [0, 1, 2], "3 classes"),
    ],
)
def test_bad_input_is_named(texts, y, cause):
    with pytest.raises(InputError, match=cause):
        TextClassifier().fit(texts, y)


def test_it_must_be_fitted_first():
    with pytest.raises(InputError, match="call fit first"):
        TextClassifier().predict(TEXTS)
