"""Prints a file's text and mutmut's mutants of it as JSON. Runs in mutmut's own environment.

`mutmut run` swaps whole functions at run time, so it leaves out tables, decorators and properties.
Much of the contract is tables, so each mutant here is a whole module instead.
"""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import libcst
from mutmut.mutation.file_mutation import MutationVisitor
from mutmut.mutation.mutators import mutation_operators
from mutmut.mutation.pragma_handling import get_ignored_lines


class Everywhere(MutationVisitor):
    def _skip_node_and_children(self, node: libcst.CSTNode) -> bool:
        return isinstance(node, libcst.Annotation)


def statements_of(module: libcst.Module) -> Iterator[tuple[libcst.CSTNode, Callable[..., str]]]:
    """Each with a way to write it. A class with nothing to mutate in its head is taken apart."""

    def indented(member: libcst.BaseStatement) -> str:
        return module.code_for_node(libcst.IndentedBlock([member])).removeprefix("\n")

    for statement in module.body:
        match statement:
            case libcst.ClassDef(
                decorators=[], keywords=[], body=libcst.IndentedBlock(body=members)
            ):
                yield from ((member, indented) for member in members)
            case _:
                yield statement, module.code_for_node


def variants_of(file: Path) -> Iterator[str]:
    source = file.read_text(encoding="utf-8")
    yield source
    tree = libcst.MetadataWrapper(libcst.parse_module(source))
    visitor = Everywhere(mutation_operators, get_ignored_lines(str(file), source, tree, None))
    end = 0
    with visitor.resolve(tree):
        # Statement by statement, since libcst is slow to rebuild a whole module.
        for statement, code_of in statements_of(tree.module):
            text = code_of(statement)
            start = source.index(text, end)
            end = start + len(text)
            visitor.mutations.clear()
            statement.visit(visitor)
            for mutation in visitor.mutations:
                changed = statement.deep_replace(mutation.original_node, mutation.mutated_node)
                yield source[:start] + code_of(changed) + source[end:]


if __name__ == "__main__":
    json.dump(list(variants_of(Path(sys.argv[1]))), sys.stdout)
