// The rays that `Scene::record_rays` reads, and the hits that it and `Scene::record_closest_points` leave on the GPU.
// It follows `CONTACTS_WGSL`. Bind `ResidentHits::hits` as an `array<TangencyHit>`.

struct TangencyRay {
    origin: vec3<f32>,
    // How far it goes.
    reach: f32,
    // Of any length above zero.
    direction: vec3<f32>,
    // The layers that it meets. With 0 it is no ray, and the rest may be anything.
    mask: u32,
}

// There is one for each ray or point, in their order.
struct TangencyHit {
    query: u32,
    feature: u32,
    // Minus the depth, if it starts within the feature's radius.
    distance: f32,
    point: array<f32, 3>,
    normal: array<f32, 3>,
    along: array<f32, 2>,
}

// If not, the hit's other values mean nothing.
fn tangency_is_hit(hit: TangencyHit) -> bool {
    return hit.feature != TANGENCY_NONE;
}

// Whether `f32` could not prove it: it may be a near miss, and the true hit further on.
fn tangency_hit_is_borderline(hit: TangencyHit) -> bool {
    return (hit.query >> 31u) == 1u;
}

// Its kind, such as TANGENCY_FACE, and its scene-wide number.
fn tangency_hit_feature(hit: TangencyHit) -> vec2<u32> {
    return vec2(hit.feature >> 29u, hit.feature & 0x1fffffffu);
}

fn tangency_hit_point(hit: TangencyHit) -> vec3<f32> {
    return vec3(hit.point[0], hit.point[1], hit.point[2]);
}

// Out of the feature.
fn tangency_hit_normal(hit: TangencyHit) -> vec3<f32> {
    return vec3(hit.normal[0], hit.normal[1], hit.normal[2]);
}

// Of the feature's vertices. A box has none.
fn tangency_hit_weights(hit: TangencyHit) -> vec3<f32> {
    let weights = vec3(max(1.0 - hit.along[0] - hit.along[1], 0.0), hit.along[0], hit.along[1]);
    return select(weights, vec3(0.0), tangency_hit_feature(hit).x == TANGENCY_BOX);
}
