// Spheres against spheres, four at a time.

alias Query = Sphere;
alias Target = Sphere;

// Four elements, one to a component.
struct Quad {
    x: vec4<f32>,
    y: vec4<f32>,
    z: vec4<f32>,
    radius: vec4<f32>,
}

fn quad(a: Query, b: Query, c: Query, d: Query) -> Quad {
    let columns = transpose(mat4x4(a, b, c, d));
    return Quad(columns[0], columns[1], columns[2], columns[3]);
}

fn test_quad(a: Quad, b: Target) -> Verdicts {
    let x = nearest_offset(a.x, b.xxxx, params.period.lo.xxxx, params.period.hi.xxxx);
    let y = nearest_offset(a.y, b.yyyy, params.period.lo.yyyy, params.period.hi.yyyy);
    let z = nearest_offset(a.z, b.zzzz, params.period.lo.zzzz, params.period.hi.zzzz);
    let reach = a.radius + b.w + params.margin;
    let excess = x * x + y * y + z * z - reach * reach;
    let allowance = reach * reach * RELATIVE_ALLOWANCE + ABSOLUTE_ALLOWANCE;
    return Verdicts(max(max(abs(x), abs(y)), abs(z)) <= reach, excess <= allowance, excess < -allowance);
}
