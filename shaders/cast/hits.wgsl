// Hits that have a slot each.

#import shared/types

// The feature of a slot with no hit.
const NO_HIT = 0xffffffffu;
// In a hit's `query`, where there is no host: `f32` could not prove it.
const BORDERLINE_HIT = 0x80000000u;
// There too, passed on from the probe of a vertex: `f32` cannot tell whether that is inside its solid mesh.
const UNDECIDED = 0x40000000u;
const QUERY_BITS = 0x3fffffffu;

fn is_better(hit: PackedHit, other: PackedHit) -> bool {
    return other.feature == NO_HIT || hit.distance < other.distance || (hit.distance == other.distance && hit.feature < other.feature);
}
