//! Counter-based random numbers, which can be drawn in any order.

use crate::types::ContactKey;

pub(crate) fn random([first, second]: [u32; 2], stream: u32, counter: u32) -> u32 {
    mix(mix(counter ^ first).wrapping_add(mix(second.wrapping_add(stream))))
}

pub(crate) fn hash_key(key: ContactKey, salt: u32) -> u32 {
    let bits: u64 = bytemuck::cast(key);
    mix(mix((bits >> 32) as u32 ^ salt) ^ bits as u32)
}

/// The 32-bit finaliser of MurmurHash3.
pub(crate) fn mix(mut bits: u32) -> u32 {
    bits = (bits ^ bits >> 16).wrapping_mul(0x85eb_ca6b);
    bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
    bits ^ bits >> 16
}
