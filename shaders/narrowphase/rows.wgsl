// Numbers the rows that `buckets.wgsl` defines. The importing kernel declares `params`.

#import shared/contact_key
#import shared/types

// Up to this length, ranking a whole row costs less than cutting it into buckets.
const SHORT_ROW = 48u;

fn row_number(key: U64) -> u32 {
    return params.first_rows[key_kind(key) / 4u][key_kind(key) % 4u] + key_a(key);
}
