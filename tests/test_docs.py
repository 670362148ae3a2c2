import doctest
from pathlib import Path

import pytest

GUIDES = [path for path in sorted(Path(__file__).parents[1].glob("docs/*.md")) if ">>>" in path.read_text("utf-8")]


@pytest.mark.filterwarnings("ignore::mlalgos.ConvergenceWarning")
@pytest.mark.parametrize("guide", GUIDES, ids=lambda path: path.name)
def test_the_examples_print_what_the_guide_says(guide):
    text = guide.read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, guide.name, str(guide), 0)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples).failed == 0
