"""Prints mutmut's mutants of the given files as JSON. Runs in mutmut's own environment.

`mutmut run` swaps whole functions at run time, so it leaves out tables, decorators and properties.
Much of the contract is tables, so each mutant here is a whole module instead.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import libcst
from mutmut.mutation.file_mutation import MutationVisitor
from mutmut.mutation.mutators import mutation_operators
from mutmut.mutation.pragma_handling import get_ignored_lines


class Everywhere(MutationVisitor):
    def _skip_node_and_children(self, node: libcst.CSTNode) -> bool:
        return isinstance(node, libcst.Annotation)


def mutants_of(file: Path) -> Iterator[str]:
    source = file.read_text(encoding="utf-8")
    tree = libcst.MetadataWrapper(libcst.parse_module(source))
    visitor = Everywhere(mutation_operators, get_ignored_lines(str(file), source, tree, None))
    tree.visit(visitor)
    for mutation in visitor.mutations:
        yield tree.module.deep_replace(mutation.original_node, mutation.mutated_node).code


if __name__ == "__main__":
    files = map(Path, sys.argv[1:])
    json.dump([(file.stem, source) for file in files for source in mutants_of(file)], sys.stdout)
