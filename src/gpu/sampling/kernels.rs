//! Sampling's kernels, and the constants that only they use.

use crate::geometry::proxy::{ALONG_BITS, MAX_RATIO, PROXY_BITS, WHOLE};
use crate::gpu::kernels::{FEATURE_GEOMETRY, declare, wgsl};
use crate::job::sampling::*;
use crate::job::{NO_FEATURE, SPOKES};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::gpu) enum SampleKernel {
    Link,
    Crowding,
    Pick,
    Tickets,
    Draw,
    Offer,
    Win,
    Admit,
    Progress,
    Trial,
    Probe,
}

impl SampleKernel {
    pub fn parts(self) -> Vec<&'static str> {
        let (tables, steps) = (wgsl!("common/tables"), wgsl!("sampling/steps"));
        let ledger = wgsl!("common/admits", "sampling/ledger");
        let filters = wgsl!("common/tables", "common/pairs");
        let mut parts = match self {
            Self::Link => vec![wgsl!("sampling/link")],
            Self::Crowding => {
                vec![wgsl!("sampling/choices", "sampling/boxes", "sampling/piles", "sampling/crowding")]
            }
            Self::Pick => vec![wgsl!("common/spans", "sampling/choices", "sampling/pick")],
            Self::Tickets => {
                vec![
                    tables,
                    wgsl!(
                        "common/spans",
                        "common/worlds",
                        "sampling/boxes",
                        "sampling/piles",
                        "sampling/tickets"
                    ),
                ]
            }
            Self::Draw => vec![filters, ledger, wgsl!("sampling/decode", "sampling/draw")],
            Self::Offer => vec![filters, ledger, steps, wgsl!("sampling/offer")],
            Self::Win => vec![steps, wgsl!("sampling/win")],
            Self::Admit => vec![steps, wgsl!("sampling/admit")],
            Self::Progress => vec![wgsl!("sampling/progress")],
            Self::Trial => {
                vec![FEATURE_GEOMETRY, steps, wgsl!("geometry/proxy", "compact", "sampling/trial")]
            }
            Self::Probe => vec![FEATURE_GEOMETRY, ledger, wgsl!("sampling/decode", "sampling/probe")],
        };
        parts.push(wgsl!("sampling/types", "sampling/random", "sampling/pairs"));
        parts
    }
}

pub(in crate::gpu) fn constants() -> String {
    [
        declare!("u32": TICKET_LEAVES, TICKET_STEPS, HOT_TRIES, THINNED_TOGETHER, BID_STEP_BITS, BID_ROUND_SHIFT),
        declare!("u32": MAX_CROWDING, CROWDING_STEPS, EVEN_SHARES, PICK, THIN, NARROW, PROBE, ROUND),
        declare!("u32": STEPS_EACH, ALL_STEPS, CORNER_SHIFT, NEAR, POSSIBLE, CERTAIN, RECENT, MAX_PAIR_WEIGHT),
        declare!("u32": PILE_LEAVES, PILE_RUN, NO_FEATURE, SPOKES, ALONG_BITS, PROXY_BITS),
        declare!("i32": WHOLE, MAX_RATIO),
        declare!("f32": FURTHEST),
    ]
    .concat()
}
