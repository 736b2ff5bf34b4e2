// Three-valued logic, for tests whose inputs are rounded. `&` and `|` work on it as they are.

// Whether a statement is proven, whether it is likely, and whether it is possible.
alias Ternary = vec3<bool>;

const UNKNOWN = Ternary(false, false, true);

fn negated(statement: Ternary) -> Ternary {
    return !statement.zyx;
}

// `a < b`, where their difference is off by at most `error`.
fn is_below(a: f32, b: f32, error: f32) -> Ternary {
    return Ternary(a + error < b, a < b, a - error <= b);
}
