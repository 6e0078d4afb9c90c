"""The rules between packages that import-linter cannot see. The layers themselves are in .importlinter."""

import ast
from collections import defaultdict
from pathlib import Path

import swarmai

ROOT = Path(swarmai.__file__).parent
# Documented members of named tuples, the os module, IPython's display protocol and Numba's structs.
STANDARD = {"_asdict", "_fields", "_make", "_replace", "_exit", "_repr_html_", "_getvalue"}
# What stable-baselines3 gives to subclasses of its environments and buffers.
STANDARD |= {"_get_indices", "_get_samples", "_options", "_reset_options", "_reset_seeds", "_seeds"}
# What compiled code calls the parts of a view that users do not see, and the library of a Numba cfunc.
STANDARD |= {"_layers", "_library"}
STANDARD |= {"_repr_mimebundle_"}


def packages():
    """The syntax nodes of each folder's own files."""
    nodes = defaultdict(list)
    for file in sorted(ROOT.rglob("*.py")):
        nodes[file.parent.relative_to(ROOT).as_posix()] += ast.walk(ast.parse(file.read_bytes()))
    return nodes


def defined_names(nodes):
    """The members of classes, and the names at the top of modules."""
    for node in nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            if isinstance(node.value, ast.Name) and node.value.id == "self":
                yield node.attr
        elif isinstance(node, ast.ClassDef | ast.Module):
            for statement in node.body:
                if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                    yield statement.name
                elif isinstance(statement, ast.AnnAssign):
                    yield ast.unparse(statement.target)
                elif isinstance(statement, ast.Assign):
                    yield from map(ast.unparse, statement.targets)


def foreign_private_names(nodes):
    """Underscore names that are used but not defined here. A name that two packages both define is missed."""
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module not in (None, "swarmai", "_core"):
            used.update(alias.name for alias in node.names)
    private = {name for name in used if name.startswith("_") and not name.endswith("__")}
    return private - STANDARD - set(defined_names(nodes))


def public_imports(nodes):
    """What is taken from `swarmai` itself, which hands out every layer."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name == "swarmai")
        elif isinstance(node, ast.ImportFrom) and node.module == "swarmai":
            yield from (alias.name for alias in node.names if not alias.name.startswith("_"))


def test_no_package_uses_the_private_names_of_another():
    found = {name: foreign_private_names(nodes) for name, nodes in packages().items()}
    assert {name: foreign for name, foreign in found.items() if foreign} == {}


def test_only_the_command_line_uses_the_public_package():
    assert {name for name, nodes in packages().items() if any(public_imports(nodes))} <= {"_cli"}


def test_the_checks_notice_a_breach():
    source = """
from swarmai import Match, _core
from swarmai._kernels.grid.grid import _one_pair

class Mine:
    def __init__(self, grid):
        self._own = grid._terrain
        grid._cost = self._own._replace()
"""
    nodes = list(ast.walk(ast.parse(source)))
    assert foreign_private_names(nodes) == {"_one_pair", "_terrain", "_cost"}
    assert list(public_imports(nodes)) == ["Match"]
    assert "_kernels/grid" in packages()
