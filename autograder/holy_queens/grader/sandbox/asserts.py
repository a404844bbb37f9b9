"""Making a plain `assert` in a visible cell say which values it compared."""

import ast

LONGEST_VALUE = 200
MESSAGE = "__compared__"


def compared(test: str, values: list[object]) -> str:
    shown = " and ".join(f"{value!r:.{LONGEST_VALUE}}" for value in values)
    return f"`{test}` does not hold. It compared {shown}." if shown else f"`{test}` does not hold."


class ShowValues(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        if node.msg:
            return node
        text, names = ast.unparse(node.test), ["__left__", "__right__"]

        def named(i: int, value: ast.expr) -> ast.expr:
            return ast.NamedExpr(ast.Name(names[i], ast.Store()), value)

        match inner := innermost(node.test):
            case ast.Compare(left, [_], [right]):
                inner.left, inner.comparators = named(0, left), [named(1, right)]
            case ast.Call(ast.Attribute(_, "array_equal" | "allclose"), [left, right]):
                inner.args = [named(0, left), named(1, right)]
            case _:
                names = []
        node.msg = ast.parse(f"{MESSAGE}({text!r}, [{', '.join(names)}])", mode="eval").body
        return node


def innermost(test: ast.expr) -> ast.expr:
    """The comparison in `(a == b).all()` and `np.all(a == b)`."""
    match test:
        case ast.Call(ast.Attribute(inner, "all"), []) | ast.Call(ast.Attribute(_, "all"), [inner]):
            return inner
    return test


def with_values_shown(tree: ast.Module) -> ast.Module:
    ShowValues().visit(tree)
    return ast.fix_missing_locations(tree)
