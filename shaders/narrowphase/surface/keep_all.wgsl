// For a query that wants all contacts, with the same function as `keep.wgsl`.

fn surface_verdicts(first: u32, contacts: u32) -> vec3<u32> {
    return vec3(contacts, 0u, 0u);
}
