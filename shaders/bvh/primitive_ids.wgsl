// The members of a set of primitives. The importing kernel declares `tables`.

// They are numbered from `first` on, or else listed there in the tables.
fn primitive_id(first: u32, listed: u32, index: u32) -> u32 {
    if listed == 1u {
        return tables[first + index];
    }
    return first + index;
}
