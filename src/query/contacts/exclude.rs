//! Turns contacts, such as those of a rest shape, into excluded pairs.

use std::collections::BTreeMap;

use super::result::Contacts;
use crate::bodies::{BodyStore, BodyView};
use crate::geometry::real::widen;
use crate::types::{BodyId, BodyKind, Element, Error, Feature, Result, memory};

/// One pair of vertices is enough to exclude two features. The nearest pair takes the fewest others with it.
pub(crate) fn exclude(bodies: &mut BodyStore, contacts: &Contacts) -> Result<()> {
    let mut lists = BTreeMap::<[BodyId; 2], Vec<[u32; 2]>>::new();
    for contact in contacts {
        let (a, b) = (contact.a(), contact.b());
        let [of_a, of_b] = [a, b].map(|feature| bodies.place_of(feature.body()));
        let (of_a, of_b) = (BodyView::new(bodies, of_a?), BodyView::new(bodies, of_b?));
        if of_a.kind() == BodyKind::Boxes || of_b.kind() == BodyKind::Boxes {
            return Err(Error::Unsupported { what: "excluding contacts with boxes" });
        }
        let mut nearest = (f64::INFINITY, [0; 2]);
        for pair in contact.vertex_pairs() {
            let distance = position(of_a, a, pair[0])?.distance_squared(position(of_b, b, pair[1])?);
            if distance < nearest.0 {
                nearest = (distance, pair);
            }
        }
        memory::extend(lists.entry([a.body(), b.body()]).or_default(), [nearest.1].into_iter())?;
    }
    lists.into_iter().try_for_each(|(owners, pairs)| bodies.exclude_pairs(owners, &pairs, true))
}

fn position(body: BodyView<'_>, feature: Feature, vertex: u32) -> Result<glam::DVec3> {
    let element = Element::Vertex { body: feature.body(), index: vertex as usize };
    let missing = Error::UnknownElement { element, count: body.positions().len() };
    body.vertex(vertex).map(|([start, _], _)| widen(start)).ok_or(missing)
}
