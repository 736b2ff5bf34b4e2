// The including kernel declares `params`.

fn row_number(key: Wide) -> u32 {
    return params.first_rows[key_kind(key) / 4u][key_kind(key) % 4u] + key_a(key);
}
