// Spheres against spheres, four at a time.

#import broadphase/queries/{shape}
#import broadphase/starts/{starts}
#import geometry/sphere_test
#import shared/types

alias Target = Sphere;

// Four primitives, one to a component.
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

fn image_of(sphere: Target, image: Image) -> Target {
    return vec4(sphere.xyz + image.translation, sphere.w);
}

fn test_quad(a: Quad, b: Target, image: Image) -> Verdicts {
    let reach = a.radius + b.w + params.margin + plan.skin;
    if DRAWN {
        // Only whether they are pair tests, as in `src/cpu/broadphase/pairings.rs`.
        let excess = max(max(abs(b.x - a.x), abs(b.y - a.y)), abs(b.z - a.z)) - reach;
        let error = reach * RELATIVE_ERROR_BOUND + dot(image.error, vec3(1.0));
        let near = excess <= error + FLUSH_ERROR_BOUND;
        return Verdicts(near, near, excess <= -error);
    }
    return test_spheres(b.x - a.x, b.y - a.y, b.z - a.z, reach, dot(image.error, vec3(1.0)));
}
