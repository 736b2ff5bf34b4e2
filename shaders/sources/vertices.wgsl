// Reads a set of particles or vertices. The including kernel declares `input`.

alias Input = Sphere;

// Two points that are read without rounding, and whose midpoint gives the element its key.
fn corners_of(id: u32) -> Aabb {
    let centre = input[id].xyz;
    return Aabb(centre, centre);
}

fn element_of(id: u32) -> Sphere {
    return input[id];
}
