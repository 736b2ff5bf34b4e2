// Reads particles, wrapped into their periodic cells, with the same functions as `vertices.wgsl`.

#import geometry/periodic
#import shared/types

alias Input = Sphere;

fn primitive_corners(id: u32) -> Aabb {
    let centre = load_primitive(id).xyz;
    return Aabb(centre, centre);
}

fn load_primitive(id: u32) -> Sphere {
    let stencil = stencil_of(id);
    let particle = input[id];
    return vec4(image_offset(stencil, vec3(0.0), particle.xyz, -wraps_of(stencil, particle.xyz)), particle.w);
}
