// Packs and unpacks a `ContactKey`.

#import shared/types

fn contact_key(kind: u32, a: u32, b: u32, flags: u32) -> U64 {
    return U64((b << FLAG_BITS) | flags, (kind << FEATURE_BITS) | a);
}

fn key_kind(key: U64) -> u32 {
    return key.y >> FEATURE_BITS;
}

fn key_a(key: U64) -> u32 {
    return key.y & (MAX_FEATURES - 1u);
}

fn key_b(key: U64) -> u32 {
    return key.x >> FLAG_BITS;
}

// The order of keys. Their flags do not change it, unless the pairs are the same.
fn precedes(a: U64, b: U64) -> bool {
    return a.y < b.y || (a.y == b.y && a.x < b.x);
}
