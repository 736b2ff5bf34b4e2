// Gives edges and faces boxes that hold them with their radius.

fn bounds_of(core: Aabb, radius: f32) -> Aabb {
    return grow(core, radius * BOX_GROWTH);
}
