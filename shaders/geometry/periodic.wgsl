// Periodic cells, as `src/geometry/periodic/` explains them. A `stencil` is where one starts in the tables.
// The importing kernel declares `params` and `tables`.

#import shared/tables

// Keeps the steps of an offset, and their scale, clear of the subnormals.
const SMALLEST_OFFSET = 1e-28;

// A number over a power of two: its whole part modulo 2^32, and the rest.
struct Steps {
    whole: vec3<i32>,
    rest: vec3<f32>,
}

fn stencil_of(particle: u32) -> u32 {
    var world = 0u;
    if params.at.world_bits > 0u {
        world = label_of(VERTEX, particle).world;
    }
    return params.at.stencils + STENCIL_WORDS * world;
}

fn three_words(at: u32) -> vec3<u32> {
    return vec3(tables[at], tables[at + 1u], tables[at + 2u]);
}

fn three_integers(at: u32) -> vec3<i32> {
    return bitcast<vec3<i32>>(three_words(at));
}

fn three_floats(at: u32) -> vec3<f32> {
    return bitcast<vec3<f32>>(three_words(at));
}

fn matrix_at(at: u32) -> mat3x3<f32> {
    return mat3x3(three_floats(at), three_floats(at + 3u), three_floats(at + 6u));
}

fn vectors_of(stencil: u32) -> mat3x3<f32> {
    let starts = three_floats(stencil + CELL_STARTS);
    return matrix_at(stencil + CELL_ENDS) - mat3x3(starts.x, 0.0, 0.0, 0.0, starts.y, 0.0, 0.0, 0.0, starts.z);
}

fn absolute(columns: mat3x3<f32>) -> mat3x3<f32> {
    return mat3x3(abs(columns[0]), abs(columns[1]), abs(columns[2]));
}

// From the bits, so that no compiler can regroup it with the sums that follow.
fn in_steps(value: vec3<f32>, exponents: vec3<i32>) -> Steps {
    let bits = bitcast<vec3<u32>>(value);
    let biased = vec3<i32>((bits >> vec3(23u)) & vec3(0xffu));
    let shift = max(biased, vec3(1)) - 150 - exponents;
    let leading = select(vec3(0u), vec3(0x800000u), biased > vec3(0));
    let mantissa = select((bits & vec3(0x7fffffu)) | leading, vec3(0u), shift > vec3(31));
    let down = vec3<u32>(clamp(-shift, vec3(0), vec3(31)));
    let whole = bitcast<vec3<i32>>((mantissa << vec3<u32>(clamp(shift, vec3(0), vec3(31)))) >> down);
    let rest = vec3<f32>(mantissa & ((vec3(1u) << down) - 1u)) * powers_of_two(clamp(shift, vec3(-126), vec3(0)));
    let is_negative = bits >= vec3(0x80000000u);
    return Steps(select(whole, -whole, is_negative), select(rest, -rest, is_negative));
}

fn powers_of_two(exponents: vec3<i32>) -> vec3<f32> {
    return bitcast<vec3<f32>>((exponents + 127) << vec3(23u));
}

fn fractional_part(steps: i32, factors: vec3<i32>) -> vec3<i32> {
    let high = steps >> 16u;
    let upper = factors >> vec3(15u);
    return 2 * high * upper + ((high * (factors & vec3(0x7fff))) >> vec3(14u)) + (((steps & 0xffff) * upper) >> vec3(15u));
}

// Integer work, which gives the host's answer.
fn wraps_of(stencil: u32, position: vec3<f32>) -> vec3<i32> {
    if tables[stencil + STENCIL_MAY_WRAP] == 0u {
        return vec3(0);
    }
    let exponents = three_integers(stencil + CELL_EXPONENTS);
    let steps = in_steps(position, exponents).whole - in_steps(three_floats(stencil + CELL_ORIGIN), exponents).whole;
    let fractional = fractional_part(steps.x, three_integers(stencil + CELL_FACTORS))
        + fractional_part(steps.y, three_integers(stencil + CELL_FACTORS + 3u))
        + fractional_part(steps.z, three_integers(stencil + CELL_FACTORS + 6u));
    let is_inside = (fractional >= vec3(-KEPT_INSIDE)) & (fractional <= vec3((1i << FRACTION_BITS) + KEPT_INSIDE));
    return select(fractional >> vec3(FRACTION_BITS), vec3(0), is_inside);
}

fn add_steps(sum: Steps, term: Steps, times: vec3<i32>) -> Steps {
    return Steps(sum.whole + term.whole * times, sum.rest + term.rest * vec3<f32>(times));
}

// From `a` to `b` plus `shift` cell vectors, to 2 ULP on each axis however much the terms cancel. They are summed
// as whole steps, sized so that the result fits 31 bits. What overflows on the way comes back.
fn image_offset(stencil: u32, a: vec3<f32>, b: vec3<f32>, shift: vec3<i32>) -> vec3<f32> {
    var offset = b - a;
    if any(shift != vec3(0)) {
        let ends = matrix_at(stencil + CELL_ENDS);
        let starts = three_floats(stencil + CELL_STARTS);
        let counts = vec3<f32>(shift);
        let terms = abs(a) + abs(b) + absolute(ends) * abs(counts) + abs(starts * counts);
        let bound = max(abs(offset + ends * counts - starts * counts) + terms * WRAP_ERROR_BOUND, vec3(SMALLEST_OFFSET));
        let exponents = (bitcast<vec3<i32>>(bound) >> vec3(23u)) - 127 - 29;
        var sum = add_steps(in_steps(b, exponents), in_steps(a, exponents), vec3(-1));
        sum = add_steps(sum, in_steps(starts, exponents), -shift);
        sum = add_steps(sum, in_steps(ends[0], exponents), shift.xxx);
        sum = add_steps(sum, in_steps(ends[1], exponents), shift.yyy);
        sum = add_steps(sum, in_steps(ends[2], exponents), shift.zzz);
        offset = (vec3<f32>(sum.whole) + sum.rest) * powers_of_two(exponents);
    }
    return offset;
}

// How many images a stencil has along each vector.
fn stencil_sides(range: vec3<i32>) -> vec3<u32> {
    return vec3<u32>(2 * range + 1);
}

// Where a number lies in a block with these sides, in lexicographic order.
fn place_in_block(number: u32, sides: vec3<u32>) -> vec3<i32> {
    let row = number / sides.z;
    return vec3<i32>(vec3(row / sides.y, row % sides.y, number - row * sides.z));
}
