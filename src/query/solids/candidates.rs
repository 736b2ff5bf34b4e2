//! Pairs points with the solid meshes whose bounds hold them.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Inclusion, Solids};
use crate::bodies::COPY_BLOCK;
use crate::bodies::solids::SolidBody;
use crate::job::{Output, Shape};
use crate::query::broadphase::job_over;
use crate::runner::no_host_step;
use crate::types::{Result, memory};

/// With more meshes than this in a world, a BVH over its points costs less than holding each against them all.
const MAX_BRUTE_FORCE: usize = 16;

impl Solids {
    /// `point` gives the position and the world of each below `count`. The pairs that pass `admits` come in order.
    pub(super) async fn in_bounds(
        &mut self,
        count: u32,
        point: impl Fn(u32) -> ([f32; 3], u32) + Sync,
        admits: impl Fn(u32, &SolidBody) -> bool + Sync,
    ) -> Result<Vec<Inclusion>> {
        let (bodies, mut worlds) = (Arc::clone(&self.snapshot.bodies), BTreeMap::<u32, Vec<u32>>::new());
        (0..)
            .zip(&*bodies)
            .for_each(|(solid, body)| worlds.entry(body.filter.world).or_default().push(solid));
        let in_block = |first: u32| {
            let (mut found, mut crowded) = (Vec::new(), Vec::new());
            for number in first..count.min(first.saturating_add(COPY_BLOCK as u32)) {
                let (position, world) = point(number);
                let solids = worlds.get(&world).map_or(&[][..], Vec::as_slice);
                if solids.len() > MAX_BRUTE_FORCE {
                    memory::extend(&mut crowded, [[world, number]].into_iter())?;
                    continue;
                }
                for &solid in solids {
                    let body @ SolidBody { bounds: [lo, hi], .. } = &bodies[solid as usize];
                    if (0..3).all(|axis| (lo[axis]..=hi[axis]).contains(&position[axis]))
                        && admits(number, body)
                    {
                        memory::extend(
                            &mut found,
                            [Inclusion { point: number, solid, position }].into_iter(),
                        )?;
                    }
                }
            }
            Ok((found, crowded))
        };
        let (mut found, mut crowded) = (Vec::new(), Vec::new());
        for block in
            (0..count).into_par_iter().step_by(COPY_BLOCK).map(in_block).collect::<Result<Vec<_>>>()?
        {
            memory::extend(&mut found, block.0.into_iter())?;
            memory::extend(&mut crowded, block.1.into_iter())?;
        }
        if crowded.is_empty() {
            return Ok(found);
        }
        crowded.par_sort_unstable();
        for points in crowded.chunk_by(|a, b| a[0] == b[0]).collect::<Vec<_>>() {
            let (solids, mut boxes) = (&worlds[&points[0][0]], Vec::new());
            self.runners.broadphase.limits().check(
                Shape::Aabb,
                "points and solid meshes",
                points.len() + solids.len(),
            )?;
            memory::extend(&mut boxes, points.iter().map(|&[_, number]| [point(number).0; 2]))?;
            memory::extend(&mut boxes, solids.iter().map(|&solid| bodies[solid as usize].bounds))?;
            let job =
                job_over(Arc::new(boxes), 2, points.len(), Output { ordered: false, ..Output::default() });
            let pairs = self.runners.broadphase.launch(self.launch, Ok(job), no_host_step).await?;
            self.stats.add(&pairs.stats);
            memory::reserve(&mut found, pairs.keys.len())?;
            for key in pairs.keys {
                let (number, solid) = (points[key.a() as usize][1], solids[key.b() as usize - points.len()]);
                let inclusion = Inclusion { point: number, solid, position: point(number).0 };
                found.extend(admits(number, &bodies[solid as usize]).then_some(inclusion));
            }
        }
        found.par_sort_unstable_by_key(|inclusion| (inclusion.point, inclusion.solid));
        Ok(found)
    }
}
