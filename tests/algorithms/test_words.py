from mlalgos.words import commonest_words, word_features


def test_words_are_ranked_by_how_many_texts_hold_them():
    assert commonest_words(["Win win WIN £50", "go home", "Home, 50p"], 3) == ["50", "home", "go"]


def test_a_feature_says_only_whether_a_word_is_there():
    assert word_features(["Café café", "", "tea shop"], ["tea", "café"]).tolist() == [[0, 1], [0, 0], [1, 0]]
