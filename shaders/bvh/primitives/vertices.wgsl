// Reads a set of particles or vertices. The importing kernel declares `input`.

#import shared/types

alias Input = Sphere;

// Two points that are read without rounding, and whose midpoint gives the primitive its key.
fn primitive_corners(id: u32) -> Aabb {
    let centre = input[id].xyz;
    return Aabb(centre, centre);
}

fn load_primitive(id: u32) -> Sphere {
    return input[id];
}
