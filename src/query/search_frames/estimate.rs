//! Estimates how many pairs of AABBs overlap, from those among about 2√n of each span's n elements.

use glam::{Vec3A, Vec4};

use super::frame::Frame;
use super::span::Span;
use crate::geometry::distance::sphere::Sphere;
use crate::job::Job;

const MAX_SAMPLES: usize = 4096;
/// Frames must cut the pairs to this share, and those of the sample by more than chance would.
const REQUIRED_GAIN: f64 = 0.6;
const NOISE: usize = 6;
/// What framing a vertex and refitting its features costs, in pairs.
const PAIRS_TO_A_VERTEX: f64 = 4.0;

pub(super) struct Sample<'a> {
    job: &'a Job,
    spans: &'a [Span],
    /// With the place of each one's span.
    elements: Vec<([usize; 2], usize)>,
    /// For each span, how many elements one of these stands for.
    weights: Vec<f64>,
}

#[derive(Clone, Copy, Default)]
struct Overlaps {
    sampled: usize,
    estimated: f64,
}

impl<'a> Sample<'a> {
    pub fn new(job: &'a Job, spans: &'a [Span]) -> Self {
        let wanted = |span: &Span| (2 * span.elements().isqrt()).min(span.elements());
        let total = spans.iter().map(wanted).sum::<usize>().max(MAX_SAMPLES);
        let count = |span: &Span| (wanted(span) * MAX_SAMPLES).div_ceil(total);
        let of_span = |(place, span): (usize, &'a Span)| {
            span.sample(job, count(span)).map(move |element| (element, place))
        };
        let weights = spans.iter().map(|span| span.elements() as f64 / count(span) as f64).collect();
        Self { job, spans, elements: spans.iter().enumerate().flat_map(of_span).collect(), weights }
    }

    /// A later choice must gain on the one before, as the first must on no frames at all.
    pub fn cheapest(&self, choices: Vec<Vec<Frame>>) -> Option<Vec<Frame>> {
        let input = &self.job.input;
        let plain = |vertex: usize, _| {
            [input.vertices[vertex], *input.ends.get(vertex).unwrap_or(&input.vertices[vertex])]
        };
        let (mut best, mut least) = (None, choices.first().map(|_| self.overlaps(plain))?);
        for frames in choices {
            let overlaps = self.overlaps(|vertex, span| frames[span].place(self.job, vertex, 0.0));
            let cost = overlaps.estimated + PAIRS_TO_A_VERTEX * input.vertices.len() as f64;
            if cost < REQUIRED_GAIN * least.estimated && overlaps.sampled + NOISE < least.sampled {
                (best, least) = (Some(frames), overlaps);
            }
        }
        best
    }

    /// By sweep and prune. `place` takes a vertex and its span.
    fn overlaps(&self, place: impl Fn(usize, usize) -> [Sphere; 2]) -> Overlaps {
        let aabb = |&([first, second], span): &([usize; 2], usize)| {
            let [[a, b], [c, d]] = [first, second].map(|vertex| place(vertex, span).map(Vec4::from));
            let reach = a.w.max(c.w) + self.job.margin / 2.0;
            (
                Vec3A::from_vec4(a.min(b).min(c).min(d)) - reach,
                Vec3A::from_vec4(a.max(b).max(c).max(d)) + reach,
                span,
            )
        };
        let (mut aabbs, mut overlaps) =
            (self.elements.iter().map(aabb).collect::<Vec<_>>(), Overlaps::default());
        aabbs.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
        for (first, &(lo, hi, span)) in aabbs.iter().enumerate() {
            for &(other_lo, other_hi, other) in
                aabbs[first + 1..].iter().take_while(|other| other.0.x <= hi.x)
            {
                if (lo.cmple(other_hi) & other_lo.cmple(hi)).all()
                    && self.spans[span].may_meet(&self.spans[other])
                {
                    overlaps.sampled += 1;
                    overlaps.estimated += self.weights[span] * self.weights[other];
                }
            }
        }
        overlaps
    }
}
