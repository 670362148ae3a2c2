"""The take-away script: a page's own `run`, with its settings and data, as one file."""

import ast
import inspect
import sys
from collections.abc import Callable, Iterable
from functools import cache
from math import inf
from typing import Any

from dashboard.lesson.definition import Lesson, Settings, Trial
from dashboard.lesson.slow import TwoPartLesson


@cache
def source_of(module: str, wanted: tuple[str, ...]) -> tuple[str, str]:
    """The imports, and the definitions, that the wanted names of a page depend on."""
    text = inspect.getsource(sys.modules[module])
    statements, lines = ast.parse(text).body, text.splitlines()
    definitions = {name: statement for statement in statements for name in names_defined(statement)}
    needed, queue = set(), list(wanted)
    while queue:
        if (name := queue.pop()) not in needed:
            needed.add(name)
            queue += names_used(definitions[name]) if name in definitions else []

    imports, code = [], []
    for statement in statements:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            statement.names = [alias for alias in statement.names if (alias.asname or alias.name) in needed]
            imports += [ast.unparse(statement)] if statement.names else []
        elif needed.intersection(names_defined(statement)):
            first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
            code.append("\n".join(lines[first - 1 : statement.end_lineno]))
    return "\n".join(imports), "\n\n\n".join(code)


def names_defined(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef() | ast.ClassDef():
            return [statement.name]
        case ast.Assign():
            return [name for target in statement.targets for name in names_used(target)]
        case ast.AnnAssign():
            return list(names_used(statement.target))
        case ast.TypeAlias():
            return [statement.name.id]
    return []


def names_used(node: ast.AST) -> Iterable[str]:
    """Every name in a piece of code, less a function's own arguments and variables."""
    names = [child for child in ast.walk(node) if isinstance(child, ast.Name)]
    local = {child.arg for child in ast.walk(node) if isinstance(child, ast.arg)}
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        local |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return [name.id for name in names if name.id not in local]


def calls(lesson: Lesson[Any]) -> tuple[str, ...]:
    """The functions that lead from the data to the result."""
    return (
        (lesson.prepare.__name__, lesson.run.__name__) if isinstance(lesson, TwoPartLesson) else (lesson.run.__name__,)
    )


def run_source(lesson: Lesson[Any]) -> str:
    return source_of(lesson.run.__module__, calls(lesson))[1]


def call(function: Callable[..., Any], first: str, settings: Settings) -> str:
    spelt = {name: 'float("inf")' if value == inf else repr(value) for name, value in settings.items()}
    arguments = [*filter(None, [first]), *(f"{name}={text}" for name, text in spelt.items())]
    return f"{function.__name__}(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"


def take_away(lesson: Lesson[Any], trial: Trial[Any]) -> str:
    assert lesson.numbers is not None
    numbers = lesson.numbers.__name__
    imports, code = source_of(lesson.run.__module__, (*calls(lesson), numbers, *(["pd"] if lesson.source else [])))
    imports = "\n".join(
        dict.fromkeys([*(lesson.source.imports if lesson.source else "").splitlines(), *imports.splitlines()])
    )
    setup, first = (f"data = {lesson.source.as_code(trial.data)}\n\n", "data") if lesson.source else ("", "")
    if isinstance(lesson, TwoPartLesson):
        setup += f"prepared = {call(lesson.prepare, first, lesson.preparing(trial.settings))}\n"
        first = "prepared"
    return f'''"""{lesson.title}: the lesson's own code, settings and data. Run it where mlalgos is installed."""

import sys
import warnings

{imports}
from mlalgos import ConvergenceWarning

warnings.simplefilter("ignore", ConvergenceWarning)  # lessons cut some runs short, and let others diverge


{code}


{setup}result = {call(lesson.run, first, lesson.arguments(trial.settings))}
sys.stdout.reconfigure(encoding="utf-8")  # for θ and α, wherever the output is sent
for name, value in {numbers}(result).items():
    print(f"{{name}}: {{value:.6g}}")
'''
