// Shares a traversal among several invocations. The importing kernel declares `params`.

// How many invocations share each of so many traversals: a power of two, and more than one only while the
// device would otherwise have too few.
fn lanes_each(traversals: u32) -> u32 {
    return 1u << firstLeadingBit(clamp(params.device_width / max(traversals, 1u), 1u, MAX_LANES_EACH));
}
