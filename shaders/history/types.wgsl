// What finds each contact in the last complete recording. The host cannot know which that was, so the buffers say what they
// belong to: an epoch lasts until a recording is complete. A buffer that was never written has epoch 0, which never comes.

#import shared/types

// A complete recording's contacts: each one's key, its shift if `stride` leaves space for that, and any words of its normal.
struct History {
    epoch: u32,
    count: u32,
    stride: u32,
    words: array<u32>,
}

// For each feature, the number that it had in the last complete recording. It holds only in its own epoch.
struct Renumbering {
    epoch: u32,
    // Of each kind of feature, and the end.
    starts: array<u32, 5>,
    numbers: array<u32>,
}

struct HistoryParams {
    at: TableOffsets,
    stride: u32,
    @size(12) normal_words: u32,
}

// Of the recording that has just published this status.
fn epoch_of(status: Published) -> u32 {
    return status.recordings - status.missed + u32(status.flags != 0u);
}
