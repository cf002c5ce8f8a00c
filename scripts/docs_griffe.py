"""An extension of Griffe, which reads the sources for the API reference."""

from itertools import groupby

import griffe


def _parse(docstring: griffe.Docstring, *, warnings: bool) -> None:
    """Keep parameters that share a description together.

    Griffe would list each of them with the type and the default of the first.
    """
    docstring.parsed = docstring.parse("numpy", warnings=warnings)
    for section in docstring.parsed:
        if isinstance(section, griffe.DocstringSectionParameters):
            groups = [list(group) for _, group in groupby(section.value, lambda p: p.description)]
            for first, *others in groups:
                if others:
                    first.name = ", ".join(each.name for each in (first, *others))
                    first.annotation = first.value = None
            section.value = [group[0] for group in groups]


def _show_constant_defaults(function: griffe.Function) -> None:
    """Replace the name of a constant by its value, which the reader cannot look up."""
    for parameter in function.parameters:
        name = parameter.default
        if isinstance(name, griffe.ExprName) and name.name.isupper():
            value = function.modules_collection[name.canonical_path].value
            parameter.default = "..." if isinstance(value, griffe.ExprCall) else value


class Reference(griffe.Extension):
    def on_function(self, *, func: griffe.Function, **_: object) -> None:
        if func.docstring:
            _show_constant_defaults(func)
            _parse(func.docstring, warnings=True)

    def on_class(self, *, cls: griffe.Class, **_: object) -> None:
        # Griffe cannot see the constructor of a named tuple or of a class from torchmetrics.
        # It would warn that the documented parameters do not exist.
        has_constructor = "__init__" in cls.members
        if has_constructor:
            _show_constant_defaults(cls["__init__"])
        if cls.docstring:
            _parse(cls.docstring, warnings=has_constructor)
