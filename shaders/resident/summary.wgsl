// A `TangencySummary`, as the kernels that write it see it.

#import shared/contacts

struct Summary {
    status: TangencyStatus,
    borderline: u32,
    safe_step: f32,
    unsaved: atomic<u32>,
    is_cut_short: u32,
    estimate: f32,
}
