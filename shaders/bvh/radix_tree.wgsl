// The binary radix tree over sorted keys, which is the LBVH's hierarchy (Karras, 2012).

// A primitive's Morton key, then its place in sorted order, which breaks ties.
alias PlacedKey = vec3<u32>;

// The length of two keys' common prefix, Karras's δ: the depth at which the radix tree parts them.
fn shared_bits(a: PlacedKey, b: PlacedKey) -> u32 {
    let zeros = countLeadingZeros(a ^ b);
    return zeros.y + select(0u, zeros.x + select(0u, zeros.z, zeros.x == 32u), zeros.y == 32u);
}
