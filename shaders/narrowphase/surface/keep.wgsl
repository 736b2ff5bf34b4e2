// Drops the contacts that are proven not to be surface contacts. The importing kernel declares `key_at`.

#import narrowphase/surface/edges
#import narrowphase/surface/ternary
#import narrowphase/surface/vertices
#import shared/contact_key
#import shared/kinds
#import shared/pairs
#import shared/space/{space}

// Of the `contacts` from `first` on, a bit for each that is kept, for each of those that is borderline, and for each that is a
// likely duplicate. They have a loop of their own, so that few invocations idle.
fn surface_verdicts(first: u32, contacts: u32) -> vec3<u32> {
    var verdicts = vec3(0u);
    for (var bits = contacts; bits != 0u; bits &= bits - 1u) {
        let i = firstTrailingBit(bits);
        let placement = placement_of(key_at(first + i));
        let kind = key_kind(placement.key);
        let corners = corners_of(kind, placement.key);
        var keep = Ternary(true);
        if is_kind(kind, EDGE_EDGE) {
            keep = keeps_edges(placement.key, corners);
        } else if is_kind(kind, VERTEX_FACE) || is_kind(kind, VERTEX_EDGE) {
            keep = negated(is_outdone(kind, placement, corners));
        }
        verdicts |= vec3<u32>(vec3(keep.z, keep.z && !keep.x, keep.z && !keep.y)) << vec3(i);
    }
    return verdicts;
}
