//! Describes the solid meshes to a recording. `src/gpu/resident/solids.rs` lays out the words.

use std::collections::HashMap;
use std::sync::Arc;

use super::sources::Sources;
use crate::bodies::BodyStore;
use crate::bodies::solids::SolidSnapshot;
use crate::gpu::resident::solids::SolidJob;
use crate::job::winding::{WindingBatch, WindingPoint};
use crate::job::{Job, Settings, Work};
use crate::types::{Error, FeatureKind, Result, Revision, memory};

/// Each vertex is held against the AABB of every solid mesh in its world.
const MAX_SOLIDS_IN_A_WORLD: u64 = 1024;

/// The last recording's words, and the tables that they are for.
#[derive(Default)]
pub(super) struct SolidWords(Arc<Vec<u32>>, Revision);

impl SolidWords {
    /// `None` if the scene has no solid mesh.
    pub fn job(
        &mut self,
        bodies: &mut BodyStore,
        sources: &Sources,
        settings: Settings,
    ) -> Result<Option<SolidJob>> {
        let Some(mut snapshot) = bodies.solids()? else {
            return Ok(None);
        };
        if self.1 != snapshot.input.tables.made {
            *self = Self(Arc::new(words(bodies, &snapshot)?), snapshot.input.tables.made);
        }
        for (body, mesh) in snapshot.bodies.iter().zip(&*snapshot.meshes) {
            if sources.has(snapshot.numbering.bodies()[body.place].id) {
                snapshot.sets[mesh.set].moved = Revision::next();
            }
        }
        let work = Work::Winding(WindingBatch { points: Vec::new(), meshes: snapshot.meshes });
        Ok(Some(SolidJob {
            job: Job { settings, ..Job::new(snapshot.input, snapshot.sets, work) },
            words: Arc::clone(&self.0),
        }))
    }
}

fn words(bodies: &BodyStore, snapshot: &SolidSnapshot) -> Result<Vec<u32>> {
    let names: Vec<_> = (0..)
        .zip(&*snapshot.meshes)
        .map(|(solid, mesh)| WindingPoint::new([0.0; 3], solid, mesh.boundary.rule).solid)
        .collect();
    // For the moving bodies of each world, and for its fixed ones.
    let mut lists = HashMap::<_, Vec<u32>>::new();
    for (body, &name) in snapshot.bodies.iter().zip(&names) {
        lists.entry((body.filter.world, false)).or_default().push(name);
        lists.entry((body.filter.world, true)).or_default().extend((!body.filter.fixed).then_some(name));
    }
    let needed = lists.values().map(Vec::len).max().unwrap_or(0) as u64;
    if needed > MAX_SOLIDS_IN_A_WORLD {
        return Err(Error::TooLarge {
            what: "solid meshes in one world",
            needed,
            limit: MAX_SOLIDS_IN_A_WORLD,
        });
    }

    // An empty list comes first.
    let (empty, mut listed) = (2 * snapshot.numbering.counts()[FeatureKind::Vertex as usize] as u32, vec![0]);
    let place_list = |(key, list): (_, Vec<u32>)| {
        let start = empty + listed.len() as u32;
        listed.extend([list.len() as u32].into_iter().chain(list));
        (key, start)
    };
    let (starts, mut words): (HashMap<_, _>, _) = (lists.into_iter().map(place_list).collect(), Vec::new());
    memory::reserve(&mut words, empty as usize + listed.len() + names.len())?;
    for (place, (body, state)) in snapshot.numbering.bodies().iter().zip(bodies.states()).enumerate() {
        let own = snapshot
            .bodies
            .binary_search_by_key(&place, |solid| solid.place)
            .map_or(0, |solid| solid as u32 + 1);
        let list = starts.get(&(state.filter.world, state.filter.fixed)).copied().unwrap_or(empty);
        words.extend(
            (0..body.topology.vertex_count)
                .flat_map(|vertex| [own, if state.disabled.has(vertex) { empty } else { list }]),
        );
    }
    words.extend(listed.into_iter().chain(names));
    Ok(words)
}
