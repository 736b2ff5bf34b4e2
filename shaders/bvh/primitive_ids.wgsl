// The members of the set that a BVH is built over. The importing kernel declares `params` and `tables`.

fn primitive_id(index: u32) -> u32 {
    if params.listed == 1u {
        return tables[params.first + index];
    }
    return params.first + index;
}
