"""Making a plain `assert` in a visible cell say which values it compared."""

import ast
import numbers

LONGEST_VALUE = 200
MESSAGE = "__compared__"


class Comparison(str):
    """An assert's message. Its `cause` is the same for all who make the same mistake."""

    cause = ""


def compared(test: str, values: list[object]) -> Comparison:
    if test.startswith("isinstance(") and values:
        cause = f"{type(values[0]).__name__} where {test[:-1].rpartition(', ')[2]} is tested"
        shown = f" It was given {values[0]!r:.{LONGEST_VALUE}}."
        if type(values[0]).__module__ == "numpy":  # whose numbers are shown as Python's are
            shown += f" That is a numpy {type(values[0]).__name__}."
    else:
        kinds = [type(value).__name__ for value in values]
        are_numbers = all(isinstance(value, numbers.Number) for value in values)
        differ = len(set(kinds)) > 1 and not are_numbers and " == " in test
        cause = f"{kinds[0]} where {kinds[1]} is tested" if differ else f"`{test}` does not hold"
        both = " and ".join(f"{value!r:.{LONGEST_VALUE}}" for value in values)
        shown = f" It compared {both}." if both else ""
        if values[1:] and [type(value).__module__ for value in values].count("numpy") == 1:
            shown += as_they_differ(*values)
    message = Comparison(f"`{test}` does not hold.{shown}")
    message.cause = cause.replace("NoneType", "None")
    return message


def as_they_differ(left: object, right: object) -> str:
    """Names the types of two values that a page would show alike, since it leaves numpy's out."""
    kinds = (f"{type(value).__module__}.{type(value).__name__}" for value in (left, right))
    types = " and ".join(kind.removeprefix("builtins.") for kind in kinds)
    return f" Their types are {types}." if str(left) == str(right) else ""


class ShowValues(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.AST | list[ast.stmt]:
        if node.msg:
            return node
        if isinstance(node.test, ast.BoolOp) and isinstance(node.test.op, ast.And):
            parts = [ast.copy_location(ast.Assert(part, None), node) for part in node.test.values]
            return with_values_shown(ast.Module(list(parts), [])).body
        text, names = ast.unparse(node.test), ["__left__", "__right__"]

        def named(i: int, value: ast.expr) -> ast.expr:
            return ast.NamedExpr(ast.Name(names[i], ast.Store()), value)

        match inner := innermost(node.test):
            case ast.Compare(left, [_], [right]):
                inner.left, inner.comparators = named(0, left), [named(1, right)]
            case ast.Call(ast.Name("isinstance"), [value, kind]):
                inner.args, names = [named(0, value), kind], names[:1]
            case ast.Call(ast.Attribute(_, "array_equal" | "allclose" | "isclose"), [left, right]):
                inner.args = [named(0, left), named(1, right)]
            case _:
                names = []
        node.msg = ast.parse(f"{MESSAGE}({text!r}, [{', '.join(names)}])", mode="eval").body
        for part in ast.walk(node.msg):
            ast.copy_location(part, node)
        # The values must not outlive the statement.
        forget = ast.Assign([ast.Name(name, ast.Store()) for name in names], ast.Constant(None))
        return [node, ast.copy_location(forget, node)] if names else node


def innermost(test: ast.expr) -> ast.expr:
    """Finds the comparison in `(a == b).all()` and `np.all(a == b)`."""
    match test:
        case ast.Call(ast.Attribute(inner, "all"), []) | ast.Call(ast.Attribute(_, "all"), [inner]):
            return inner
    return test


def with_values_shown(tree: ast.Module) -> ast.Module:
    ShowValues().visit(tree)
    return ast.fix_missing_locations(tree)
