"""A four-function calculator, with remainders."""


def calculate(left: float, operator: str, right: float) -> float:
    """Apply `operator` to two numbers."""
    if operator == "+":
        return left + right
    if operator == "-":
        return left - right
    if operator == "*":
        return left * right
    if operator == "/":
        return left / right
    if operator == "%":
        return left % right
    return None


def evaluate(expression: str) -> float:
    """Work out an expression such as "2 + 3 * 4" from left to right, as a pocket calculator does."""
    tokens = expression.split()
    if len(tokens) % 2 == 0:
        raise ValueError(f"incomplete expression: {expression!r}")
    result = float(tokens[0])
    for operator, operand in zip(tokens[1::2], tokens[2::2], strict=True):
        result = calculate(result, operator, float(operand))
    return result
