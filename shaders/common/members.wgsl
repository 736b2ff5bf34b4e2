// The members of the set that a tree is built over. The including kernel declares `params` and `tables`.

fn member(index: u32) -> u32 {
    if params.listed == 1u {
        return tables[params.first + index];
    }
    return params.first + index;
}
