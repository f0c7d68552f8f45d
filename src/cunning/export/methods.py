"""What C# and GDScript have in common: the file is the agent's class, and its functions are that class's."""

import ast
from abc import abstractmethod
from collections.abc import Iterator, Sequence

from cunning.export.printer import Printer


class ClassPrinter(Printer):
    @abstractmethod
    def field(self, name: str) -> str: ...

    @abstractmethod
    def method(self, name: str) -> str: ...

    @abstractmethod
    def heading(self, function: ast.FunctionDef) -> str: ...

    def attribute(self, owner: ast.expr, name: str) -> str:
        is_own = isinstance(owner, ast.Name) and owner.id == "agent"
        return self.field(name) if is_own else f"{self.expression(owner)}.{self.field(name)}"

    def call(self, name: str, arguments: Sequence[ast.expr]) -> str:
        passed = arguments[isinstance(arguments[0], ast.Name) and arguments[0].id == "agent" :]
        return f"{self.method(name)}({', '.join(map(self.expression, passed))})"

    def methods(self, gap: int) -> Iterator[str]:
        """First what a game calls, then the brain, and then the rest."""
        public = [function for function in self.program.runtime if not function.name.startswith("_")]
        for function in (*public, *self.program.own, *(f for f in self.program.runtime if f not in public)):
            yield from [""] * gap
            yield from self.comments(ast.get_docstring(function))
            yield from self.block(self.heading(function), self.body(function))
