// Spheres against spheres, four at a time.

#import broadphase/queries/{shape}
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
    return test_spheres(b.x - a.x, b.y - a.y, b.z - a.z, reach, dot(image.error, vec3(1.0)));
}
