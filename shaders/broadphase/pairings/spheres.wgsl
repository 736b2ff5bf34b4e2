// Spheres against spheres.

#import broadphase/queries/{shape}
#import broadphase/starts/{starts}
#import geometry/sphere_test
#import shared/types

alias Target = Sphere;

const HAS_BORDERLINE = true;

// A query primitive, as it is kept in registers.
alias Held = Sphere;

fn held(query: Query) -> Held {
    return query;
}

// What the tests of four have in common.
fn size_of(a: Query, b: Query, c: Query, d: Query) -> f32 {
    return 0.0;
}

fn image_of(sphere: Target, image: Image) -> Target {
    return vec4(sphere.xyz + image.translation, sphere.w);
}

fn test_pair(a: Held, size: f32, b: Target, image: Image) -> Verdicts {
    let reach = a.w + b.w + params.margin + plan.skin;
    let offset = b.xyz - a.xyz;
    if DRAWN {
        // Only whether they are pair tests, as in `src/cpu/broadphase/pairings.rs`.
        let excess = max(max(abs(offset.x), abs(offset.y)), abs(offset.z)) - reach;
        let error = reach * RELATIVE_ERROR_BOUND + dot(image.error, vec3(1.0));
        let near = excess <= error + FLUSH_ERROR_BOUND;
        return Verdicts(near, near, excess <= -error);
    }
    return test_spheres(offset, reach, dot(image.error, vec3(1.0)));
}
