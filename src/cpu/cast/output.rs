//! Puts the hits of query shapes that were traversed in another order into the order of their queries.

use rayon::prelude::*;

use crate::cpu::narrowphase::order;
use crate::cpu::{BLOCK, sort};
use crate::job::cast::{CastBatch, HitMode, PackedHit, UNLIMITED};
use crate::types::{Result, memory};

/// Gives each query shape the place for its hits, if each is likely to have the several that it wants. Otherwise none gets one.
/// A place that stays unfilled has no normal.
pub(super) fn places<'a>(
    batch: &CastBatch,
    hits: &'a mut Vec<PackedHit>,
    features: usize,
) -> Result<Vec<&'a mut [PackedHit]>> {
    let (query_shapes, wanted) = (&batch.query_shapes[..], batch.wanted as usize);
    let is_full = batch.mode == HitMode::Nearest
        && (2..=features).contains(&wanted)
        && query_shapes.par_iter().with_min_len(BLOCK).all(|query_shape| {
            query_shape.reach == UNLIMITED && (query_shape.query as usize) < query_shapes.len()
        });
    hits.clear();
    let (mut by_query, mut places) = (Vec::new(), Vec::new());
    if is_full {
        *hits = memory::zeroed(wanted * query_shapes.len())?;
        memory::extend(&mut by_query, hits.chunks_mut(wanted))?;
        let own =
            query_shapes.iter().map(|query_shape| std::mem::take(&mut by_query[query_shape.query as usize]));
        memory::extend(&mut places, own)?;
    }
    Ok(places)
}

/// Each query's hits lie together in one part. Only those runs are sorted, so a hit is moved once.
pub(super) fn in_query_order(parts: &[Vec<PackedHit>], hits: &mut Vec<PackedHit>) -> Result<()> {
    let runs_of = |(part, hits): (usize, &Vec<PackedHit>)| -> Vec<[u32; 4]> {
        let runs = hits.chunk_by(|a, b| a.query == b.query).scan(0, |end, run| {
            *end += run.len() as u32;
            Some([run[0].query, part as u32, *end - run.len() as u32, run.len() as u32])
        });
        runs.collect()
    };
    let (runs, mut sorted): (Vec<_>, _) = (parts.par_iter().enumerate().map(runs_of).collect(), Vec::new());
    let last = runs.iter().flatten().fold(0, |last, &[query, ..]| query.max(last));
    memory::resize_for_overwrite(&mut sorted, runs.iter().map(Vec::len).sum())?;
    let (runs, bits) = (runs.iter().map(Vec::as_slice).collect::<Vec<_>>(), u32::BITS - last.leading_zeros());
    sort::sort_into(&runs, &mut sorted, bits, &|&[query, ..]| query.into())?;
    let blocks: Vec<_> = sorted.chunks(BLOCK).collect();
    let lengths: Vec<usize> =
        blocks.par_iter().map(|runs| runs.iter().map(|&[.., len]| len as usize).sum()).collect();
    order::in_places(lengths.into_iter(), hits, |block, mut place| {
        for [_, part, start, len] in blocks[block].iter().map(|run| run.map(|number| number as usize)) {
            place
                .split_off_mut(..len)
                .expect("they were counted")
                .copy_from_slice(&parts[part][start..][..len]);
        }
    })
}
