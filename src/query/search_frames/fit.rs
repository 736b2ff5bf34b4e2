//! Fits search frames to samples. Bodies that may touch must share theirs, so each group of overlapping bodies gets one.

use glam::{DMat3, DQuat, DVec3};

use super::frame::{Frame, Turn, half_turn_sine};
use super::span::{Span, direction, path};
use crate::geometry::aabb::{self, Aabb};
use crate::geometry::real::widen;
use crate::geometry::shared_motion::{Freedom, SharedMotion, outer};
use crate::job::Job;

/// Elements that are drawn from a span for a first look, and from a group for its fit.
const GLANCE: usize = 16;
const SAMPLES: usize = 128;
/// A smaller span has too few pairs to matter by itself.
const MIN_ELEMENTS: usize = 64;
/// Edges are parallel if this share of their squared lengths lies along one direction. A sheet has two thirds at most.
const PARALLEL: f64 = 0.8;
/// The sine of half the greatest turn that a frame follows.
const MAX_HALF_TURN_SINE: f64 = 0.5;
/// Each round of the fit of a direction keeps the edges whose squared cosine to the last one is at least this.
const TRIMS: [f64; 4] = [0.0, 0.5, 0.99, 0.9999];

/// A cheap test that ordinary bodies fail: it moves by half its elements' size, or has parallel edges off the axes.
pub(super) fn may_gain(job: &Job, span: &Span) -> bool {
    if span.elements() < MIN_ELEMENTS {
        return false;
    }
    let (mut size, mut travel, mut edges) = (0.0, 0.0, [DVec3::ZERO; GLANCE]);
    for (element @ [vertex, _], edge) in span.sample(job, GLANCE).zip(&mut edges) {
        let [from, to] = path(job, vertex);
        *edge = direction(job, element);
        size += edge.length() + f64::from(2.0 * job.input.vertices[vertex][3] + job.margin);
        travel += from.distance(to);
    }
    2.0 * travel > size || slanted_axis(&edges, &TRIMS[..1]).is_some()
}

/// The frames that are worth an estimate, each for all spans: with the shared motions, and with turns as well.
pub(super) fn choices(job: &Job, spans: &[Span]) -> Vec<Vec<Frame>> {
    let bounds: Vec<_> = spans.iter().map(|span| span.bounds(job)).collect();
    let touch = |a: usize, b: usize| spans[a].may_meet(&spans[b]) && aabb::overlap(bounds[a], bounds[b]);
    let mut turns = vec![Turn::NONE; spans.len()];
    for group in groups((0..spans.len()).collect(), touch) {
        let turn = fit_turn(job, spans, &group);
        group.iter().for_each(|&span| turns[span] = turn);
    }

    // Fixed bodies never meet each other, so a floor need not join all that stands on it into one group.
    let moving = groups((0..spans.len()).filter(|&span| !spans[span].is_fixed).collect(), touch);
    let motions: Vec<_> = moving.iter().map(|group| fit_motion(job, spans, group)).collect();
    let frame = |span: usize, turn: Turn| {
        let is_beside =
            |(group, _): &(&Vec<usize>, _)| group.iter().any(|&other| other == span || touch(span, other));
        let beside: Vec<_> = moving.iter().zip(&motions).filter(is_beside).collect();
        if let [(_, motion)] = beside[..] {
            return Frame::new(turn, *motion, [DVec3::ZERO; 2]);
        }
        let members =
            beside.iter().flat_map(|&(group, motion)| group.iter().map(move |&other| (other, motion)));
        let drifts =
            members.flat_map(|(other, motion)| corners(bounds[other]).map(|at| motion.residual([at; 2])));
        let spread = drifts
            .map(|drift| turn.rotation * drift)
            .fold([DVec3::ZERO; 2], |[lo, hi], drift| [lo.min(drift), hi.max(drift)]);
        Frame::new(turn, SharedMotion::REST, spread)
    };
    let moves = motions.iter().any(|motion| *motion != SharedMotion::REST);
    let following = moves.then(|| (0..spans.len()).map(|span| frame(span, Turn::NONE)).collect());
    let turned = turns.iter().any(|turn| *turn != Turn::NONE);
    let turned = turned.then(|| turns.iter().enumerate().map(|(span, &turn)| frame(span, turn)).collect());
    following.into_iter().chain(turned).collect()
}

fn corners(bounds: Aabb) -> [DVec3; 8] {
    std::array::from_fn(|corner| widen([0, 1, 2].map(|axis| bounds[corner >> axis & 1][axis])))
}

/// The connected components of `left`.
fn groups(mut left: Vec<usize>, touch: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let mut groups = Vec::new();
    while let Some(first) = left.pop() {
        let (mut group, mut done) = (vec![first], 0);
        while let Some(&span) = group.get(done) {
            group.extend(left.extract_if(.., |other| touch(span, *other)));
            done += 1;
        }
        groups.push(group);
    }
    groups
}

/// Elements from all over a group, or none unless it has enough.
fn draw(job: &Job, spans: &[Span], group: &[usize]) -> Vec<[usize; 2]> {
    let total: usize = group.iter().map(|&span| spans[span].elements()).sum();
    let of_span = |&span: &usize| spans[span].sample(job, (SAMPLES * spans[span].elements()).div_ceil(total));
    group.iter().filter(|_| total >= MIN_ELEMENTS).flat_map(of_span).collect()
}

fn fit_motion(job: &Job, spans: &[Span], group: &[usize]) -> SharedMotion {
    let paths: Vec<_> = draw(job, spans, group).into_iter().map(|[vertex, _]| path(job, vertex)).collect();
    if paths.iter().all(|[from, to]| from == to) {
        return SharedMotion::REST;
    }
    let (rigid, _) = SharedMotion::REST.fit(&paths, Freedom::Rigid);
    if half_turn_sine(&rigid) <= MAX_HALF_TURN_SINE {
        rigid
    } else {
        SharedMotion::REST.fit(&paths, Freedom::Translation).0
    }
}

/// Its direction is that of the largest span that has one.
fn fit_turn(job: &Job, spans: &[Span], group: &[usize]) -> Turn {
    if group.iter().any(|&span| spans[span].has_boxes) && job.sweep().is_none() {
        return Turn::NONE;
    }
    let axis_of = |members: &[usize]| {
        let edges: Vec<_> = draw(job, spans, members).into_iter().map(|edge| direction(job, edge)).collect();
        slanted_axis(&edges, &TRIMS)
    };
    let mut by_size = group.to_vec();
    by_size.sort_by_key(|&span| std::cmp::Reverse(spans[span].elements()));
    by_size.chunks(1).chain([group]).find_map(axis_of).map_or(Turn::NONE, |axis| Turn {
        rotation: DMat3::from_quat(DQuat::from_rotation_arc(axis * axis.z.signum(), DVec3::Z).normalize()),
        centre: path(job, spans[group[0]].vertices.start)[0],
    })
}

/// The direction that the edges are parallel to, unless that is an axis already. It is their principal component.
fn slanted_axis(edges: &[DVec3], trims: &[f64]) -> Option<DVec3> {
    let longest = edges.iter().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
    let mut axis = longest.try_normalize()?;
    for &trim in trims {
        let is_kept = |edge: &&DVec3| edge.dot(axis).powi(2) >= trim * edge.length_squared();
        let tensor: DMat3 = edges.iter().filter(is_kept).map(|&edge| outer(edge, edge)).sum();
        axis = (0..4).fold(axis, |axis, _| (tensor * axis).normalize_or(axis));
    }
    let [along, all] = [
        edges.iter().map(|edge| edge.dot(axis).powi(2)).sum::<f64>(),
        edges.iter().map(|edge| edge.length_squared()).sum(),
    ];
    (along >= PARALLEL * all && axis.abs().max_element() < 1.0 - 1e-10).then_some(axis)
}
