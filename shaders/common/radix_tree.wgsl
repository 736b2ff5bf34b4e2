// The radix tree over sorted keys.

// An element's Morton key, then its place in sorted order, which breaks ties.
alias PlacedKey = vec3<u32>;

// How many leading bits two keys share: the depth at which the tree parts them.
fn shared_bits(a: PlacedKey, b: PlacedKey) -> u32 {
    let zeros = countLeadingZeros(a ^ b);
    return zeros.y + select(0u, zeros.x + select(0u, zeros.z, zeros.x == 32u), zeros.y == 32u);
}
