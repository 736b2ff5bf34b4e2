//! How two results differ, and its message.

use std::fmt;

use crate::query::cast::Hit;
use crate::query::contacts::Contact;
use crate::types::{Backend, Estimate};

/// The first difference that was found between two results. It prints as a sentence that names the pair or the hit.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference(pub(super) Mismatch);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Mismatch {
    /// A row has another pair, or geometry beyond the tolerance. A result that is too short has no contact in it.
    Row { row: usize, lengths: [usize; 2], contacts: [Option<Contact>; 2] },
    /// Sampled frames have the same contacts, but not the same estimate.
    Estimates { estimates: [Option<Estimate>; 2] },
    /// A sweep's rows are not sorted, or one is repeated.
    Unordered { backend: Backend },
    /// Sweeps differ on a pair by more than a graze. The contacts are in either order.
    Impact { contacts: [Option<Contact>; 2] },
    /// Only one result has this hit, and it is no graze.
    Hit { hit: Hit },
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Mismatch::Row { row, lengths: [ours, theirs], contacts } => write!(
                f,
                "the backends differ, with {ours} and {theirs} rows; the first difference is in row {row}: {}",
                contrast(contacts)
            ),
            Mismatch::Estimates { estimates: [ours, theirs] } => {
                write!(f, "the backends differ in their estimates: {ours:?} against {theirs:?}")
            }
            Mismatch::Unordered { backend } => {
                write!(f, "the rows of the {backend} backend are out of order")
            }
            Mismatch::Impact { contacts } => {
                write!(f, "the backends differ by more than a graze: {}", contrast(contacts))
            }
            Mismatch::Hit { hit } => write!(
                f,
                "the backends differ by more than a graze: only one has ray {} hit element {} of {} at {:?}",
                hit.query(),
                hit.feature().index(),
                hit.feature().body(),
                hit.distance()
            ),
        }
    }
}

impl std::error::Error for Difference {}

fn contrast(contacts: &[Option<Contact>; 2]) -> String {
    contacts.map(|contact| contact.as_ref().map_or("nothing".into(), describe)).join(" against ")
}

fn describe(contact: &Contact) -> String {
    let (a, b) = (contact.a(), contact.b());
    let (a_kind, b_kind) = contact.kind().name().split_once('-').unwrap_or_default();
    let pair = format!("{a_kind} {} of {} and {b_kind} {} of {}", a.index(), a.body(), b.index(), b.body());
    let geometry =
        contact.gap().zip(contact.normal()).map(|(gap, normal)| format!(", gap {gap:?}, normal {normal:?}"));
    let geometry = geometry.or(contact.point().map(|point| format!(", point {point:?}"))).unwrap_or_default();
    let impact = contact.impact().map(|impact| format!(", {} at {:?}", impact.status(), impact.time()));
    let shift = contact.shift().map(|shift| format!(", shift {shift:?}")).unwrap_or_default();
    format!("({pair}{shift}{geometry}{})", impact.unwrap_or_default())
}
