// Counter-based random numbers. The importing kernel declares `params`.

#import shared/dispatch
#import shared/hash
#import shared/types

fn random(stream: u32, counter: u32) -> u32 {
    return scramble(scramble(counter ^ params.seed.x) + scramble(params.seed.y + stream));
}

fn round_salt() -> u32 {
    return random(ROUND + params.round, 0u);
}

fn slot_of(key: U64, salt: u32) -> u32 {
    return scramble(scramble(key.y ^ salt) ^ key.x) & (params.slots - 1u);
}

// Higher in every round, so that the table of bids needs clearing only once a frame.
fn bid_of(source: u32, step: u32) -> u32 {
    return ((params.round + 1u) << BID_ROUND_SHIFT) | (source << BID_STEP_BITS) | step;
}

// Whether the round takes the steps of the group of pair samples from `first` on.
fn takes_part(first: u32, pair_samples: u32, quota: u32) -> bool {
    return params.draws == 1u || scramble(round_salt() ^ scramble(first)) % pair_samples < div_ceil(params.eagerness * quota, 8u);
}

const_assert THINNED_TOGETHER == WORKGROUP;
