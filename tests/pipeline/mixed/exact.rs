//! Distances and crossings between features on a lattice, in integers and so with no rounding.
//! Differences of coordinates must be below 2^19.

pub type Point = [i64; 3];
type Wide = [i128; 3];

fn minus(a: Point, b: Point) -> Wide {
    [0, 1, 2].map(|axis| i128::from(a[axis] - b[axis]))
}

fn dot(a: Wide, b: Wide) -> i128 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Wide, b: Wide) -> Wide {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// A place where two features may be closest: inside one part of each, given as bits of their corners.
pub struct Approach {
    pub parts: [u8; 2],
    /// The squared distance, as a fraction.
    squared: [i128; 2],
}

impl Approach {
    pub fn is_within(&self, reach: i64) -> bool {
        self.squared[0] <= i128::from(reach).pow(2) * self.squared[1]
    }

    pub fn distance(&self) -> f64 {
        (self.squared[0] as f64 / self.squared[1] as f64).sqrt()
    }
}

/// Every approach between a corner, side or interior of `a` and one of `b`.
pub fn approaches(a: &[Point], b: &[Point]) -> Vec<Approach> {
    let part = |corners: &[Point], bits: u8| -> Vec<_> {
        corners
            .iter()
            .enumerate()
            .filter(|(place, _)| bits >> place & 1 == 1)
            .map(|(_, &corner)| corner)
            .collect()
    };
    let all_parts = (1..1 << a.len()).flat_map(|on_a| (1..1 << b.len()).map(move |on_b| [on_a, on_b]));
    let approach = |parts: [u8; 2]| {
        Some(Approach { parts, squared: between_interiors(&part(a, parts[0]), &part(b, parts[1]))? })
    };
    all_parts.filter_map(approach).collect()
}

/// `None` unless one pair of points strictly inside both is the closest of their lines or planes.
fn between_interiors(a: &[Point], b: &[Point]) -> Option<[i128; 2]> {
    match (a, b) {
        (&[p], &[q]) => Some([dot(minus(p, q), minus(p, q)), 1]),
        (&[p], &[q0, q1]) | (&[q0, q1], &[p]) => {
            let (edge, offset) = (minus(q1, q0), minus(p, q0));
            let area = cross(edge, offset);
            (0 < dot(edge, offset) && dot(edge, offset) < dot(edge, edge))
                .then(|| [dot(area, area), dot(edge, edge)])
        }
        (&[p], &[q0, q1, q2]) => {
            let normal = cross(minus(q1, q0), minus(q2, q0));
            let is_inside = |[from, to]: [Point; 2]| dot(cross(minus(to, from), minus(p, from)), normal) > 0;
            [[q0, q1], [q1, q2], [q2, q0]]
                .into_iter()
                .all(is_inside)
                .then(|| [dot(normal, minus(p, q0)).pow(2), dot(normal, normal)])
        }
        (&[p0, p1], &[q0, q1]) => {
            let (first, second, offset) = (minus(p1, p0), minus(q1, q0), minus(q0, p0));
            let normal = cross(first, second);
            let is_inside = |other| (1..dot(normal, normal)).contains(&dot(cross(offset, other), normal));
            (is_inside(first) && is_inside(second)).then(|| [dot(normal, offset).pow(2), dot(normal, normal)])
        }
        (&[p0, p1], &[q0, q1, q2]) => {
            let volume =
                |[a, b, c, d]: [Point; 4]| dot(minus(b, a), cross(minus(c, a), minus(d, a))).signum();
            let around = volume([p0, p1, q0, q1]) + volume([p0, p1, q1, q2]) + volume([p0, p1, q2, q0]);
            (volume([q0, q1, q2, p0]) * volume([q0, q1, q2, p1]) == -1 && around.abs() == 3).then_some([0, 1])
        }
        _ => unreachable!("no kind of contact has these features"),
    }
}
