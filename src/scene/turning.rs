//! Follows turning bodies along their arcs, by linear sweeps of a second scene. docs/rigid-bodies.md gives the rules.
//!
//! In that scene only the turning bodies count as moving, so no piece repeats the pairs of the others.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use super::motion::Ends;
use super::rigid::RestShape;
use super::{BodyState, COPY_BLOCK, Scene};
use crate::geometry::real::{rounded_down, rounded_up, widen};
use crate::geometry::sphere::Sphere;
use crate::geometry::{features, referee};
use crate::job::sweep::{AS_DISCRETE, AS_SPECULATIVE, Purpose, pair_mode};
use crate::job::{Found, Input, Job, Output, Stamp, check_limit};
use crate::query::sweep::{CUT_SHORT, STUCK};
use crate::runner::{Launch, Pool};
use crate::{
    ContactGeometry, ContactKey, Detection, FeatureKind, Impact, ImpactStatus, Result, RigidMotion,
    SweepQuery, memory,
};

/// Beyond this the pieces get longer instead, and the bodies thicker.
const MAX_PIECES: f64 = 4096.0;

/// The second scene, which is kept from query to query.
pub(super) struct Pieces {
    scene: Scene,
    /// When the first scene's tables were made, and which of its bodies turned.
    source: (Stamp, Vec<bool>),
    /// For each body at rest, when it had last moved in the first scene.
    copied: Vec<Stamp>,
}

/// One query's work on the turning bodies.
pub(super) struct Arcs {
    pieces: Box<Pieces>,
    pool: Pool<Option<Box<Pieces>>>,
    query: SweepQuery,
    /// The query's own job, less its walks.
    whole: Job,
    bodies: Vec<Mover>,
    count: u32,
}

struct Mover {
    way: Way,
    code: u32,
    /// What its radii grow by, to hold its true path.
    growth: f64,
}

enum Way {
    AtRest(Stamp),
    Straight,
    Turning(Arc<RestShape>, RigidMotion),
}

impl Scene {
    /// `None` if no pair of `job` has an arc to follow.
    pub(super) fn arcs(&self, query: &SweepQuery, job: &Job) -> Option<Arcs> {
        let turning = || self.states.iter().filter(|state| state.turn.is_some());
        let angle =
            turning().filter_map(|state| state.turn).map(|turn| turn.spin.length()).reduce(f64::max)?;
        let codes: BTreeSet<_> = self.states.iter().map(|state| state.filter.code()).collect();
        let is_followed =
            |state: &BodyState| codes.iter().any(|&code| pair_mode(state.filter.code(), code) != AS_DISCRETE);
        if job.walks.is_empty() || !turning().any(is_followed) {
            return None;
        }
        let count = (angle / f64::from(query.max_turn)).ceil().clamp(1.0, MAX_PIECES);
        let Input { vertices, ends, tables, .. } = &job.input;
        let input = Input {
            vertices: vertices.clone(),
            ends: ends.clone(),
            tables: tables.clone(),
            ..Input::default()
        };
        let source = (tables.made, self.states.iter().map(|state| state.turn.is_some()).collect());
        let mut pieces = self
            .pieces
            .take()
            .filter(|kept| kept.source == source)
            .unwrap_or_else(|| self.new_pieces(source));
        pieces.scene.upkeep.policy = self.upkeep.policy;
        Some(Arcs {
            pieces,
            pool: self.pieces.clone(),
            query: query.clone(),
            whole: Job { input, margin: job.margin, output: job.output, sweep: job.sweep, ..Job::default() },
            bodies: (0..self.states.len()).map(|place| self.mover(place, count)).collect(),
            count: count as u32,
        })
    }

    fn new_pieces(&self, source: (Stamp, Vec<bool>)) -> Box<Pieces> {
        let state = |state: &BodyState| {
            // A rigid body's own features keep their distances.
            let filter =
                state.filter.fixed(state.turn.is_none()).self_collision(false).detection(Detection::Swept);
            BodyState::new(filter, Arc::clone(&state.rings))
        };
        let scene = Self {
            vertices: Arc::clone(&self.vertices),
            numbering: self.numbering.clone(),
            states: self.states.iter().map(state).collect(),
            ..Self::new(self.runner.sibling())
        };
        Box::new(Pieces { scene, source, copied: vec![Stamp::default(); self.states.len()] })
    }

    fn mover(&self, place: usize, pieces: f64) -> Mover {
        // A rounded point moves by less than this share of its largest coordinate.
        const ROUNDING: f64 = f32::EPSILON as f64;
        let (state, numbers) =
            (&self.states[place], self.numbering.bodies()[place].numbers(FeatureKind::Vertex));
        let (way, growth) = match state.rest_shape.clone().zip(state.turn) {
            Some((shape, motion)) => {
                let ([arm, radius], angle) = (shape.arms(&motion), motion.spin.length() / pieces);
                let furthest =
                    motion.from.position.abs().max_element() + motion.shift.abs().max_element() + radius;
                (Way::Turning(shape, motion), arm * (angle * angle / 8.0).min(2.0) + furthest * ROUNDING)
            }
            None if state.ends == Ends::Given => {
                let vertices = self.vertices[numbers.clone()].iter().chain(&self.ends[numbers]);
                let furthest =
                    vertices.flat_map(|vertex| &vertex[..3]).fold(0.0, |most, at| at.abs().max(most));
                (Way::Straight, f64::from(furthest) * ROUNDING)
            }
            None => (Way::AtRest(state.moved), 0.0),
        };
        Mover { way, code: state.filter.code(), growth }
    }
}

impl Arcs {
    /// Adds to `found`, which has the turning bodies' pairs only as they are at the start.
    pub async fn follow(mut self, mut found: Found, launch: Launch) -> Result<Found> {
        let turns =
            |key: ContactKey| self.movers(key).iter().any(|body| matches!(body.way, Way::Turning(..)));
        let mut places: HashMap<_, _> =
            found.keys.iter().copied().zip(0..).filter(|&(key, _)| turns(key)).collect();
        let mut query = self.query.for_purpose(Purpose::Impacts).max_steps(self.query.sweep.steps.max(128));
        query.contacts.output = Output { ordered: false, ..self.whole.output };

        for piece in 0..self.count {
            let is_limited = |impact: &Impact| f64::from(impact.safe_step) < self.time(piece, 0.0);
            if self.query.sweep.purpose == Purpose::SafeStep && found.impacts.iter().any(is_limited) {
                break;
            }
            (0..self.bodies.len()).try_for_each(|place| self.set_piece(place, piece))?;
            let job = self.pieces.scene.swept_job(&query);
            let part = launch(&mut self.pieces.scene.runner, job).await?;
            self.take_in(&part, piece, &mut places, &mut found)?;
            found.stats.add(&part.stats);
            self.pieces.scene.runner.recycle(part);
        }
        self.pool.put(Some(self.pieces));
        if self.whole.output.ordered {
            found.sort()?;
        }
        Ok(found)
    }

    fn time(&self, piece: u32, within: f32) -> f64 {
        (f64::from(piece) + f64::from(within)) / f64::from(self.count)
    }

    fn movers(&self, key: ContactKey) -> [&Mover; 2] {
        let (numbering, [a, b]) = (&self.pieces.scene.numbering, key.kind().features());
        [numbering.owner(a, key.a()), numbering.owner(b, key.b())].map(|place| &self.bodies[place])
    }

    fn set_piece(&mut self, place: usize, piece: u32) -> Result<()> {
        let times = [0.0, 1.0].map(|within| self.time(piece, within));
        let (Pieces { scene, copied, .. }, Mover { way, growth, .. }) =
            (&mut *self.pieces, &self.bodies[place]);
        let (id, numbers) = (
            scene.numbering.bodies()[place].id,
            scene.numbering.bodies()[place].numbers(FeatureKind::Vertex),
        );
        let (starts, ends) = (&self.whole.input.vertices[numbers.clone()], &self.whole.input.ends[numbers]);
        scene.states[place].clearance = Some(rounded_up(2.0 * growth));
        let [from, to] = match way {
            Way::AtRest(moved) => {
                if std::mem::replace(&mut copied[place], *moved) != *moved {
                    scene.states[place].ends = Ends::at_rest();
                    scene.change_vertices(id, |index, vertex| *vertex = starts[index])?;
                }
                return Ok(());
            }
            Way::Straight => times.map(|time| between(starts, ends, time)),
            Way::Turning(shape, motion) => times.map(|time| shape.positions(&motion.pose_at(time))),
        };
        scene.move_vertices(id, &from?, Some(&to?))?;
        scene
            .change_vertices(id, |index, vertex| vertex[3] = rounded_up(f64::from(starts[index][3]) + growth))
    }

    fn take_in(
        &self,
        part: &Found,
        piece: u32,
        places: &mut HashMap<ContactKey, usize>,
        found: &mut Found,
    ) -> Result<()> {
        let in_whole = |within| rounded_down(self.time(piece, within));
        for (row, (&key, own)) in part.keys.iter().zip(&part.impacts).enumerate() {
            let [a, b] = self.movers(key);
            let mode = pair_mode(a.code, b.code);
            let safe_step = if own.is_stuck() && piece > 0 { 0.0 } else { own.safe_step };
            let safe_step = if safe_step < 1.0 { in_whole(safe_step) } else { 1.0 };
            let cut_short = if own.is_cut_short() { CUT_SHORT } else { 0 };
            let impact = match places.get(&key) {
                _ if mode == AS_DISCRETE => continue,
                Some(&place) => {
                    // Only a resting pair has yet to limit the step.
                    let is_free = |impact: &&mut Impact| impact.safe_step == 1.0 && !impact.is_stuck();
                    if let Some(impact) = found.impacts.get_mut(place).filter(is_free) {
                        (impact.safe_step, impact.state) = (safe_step, impact.state | cut_short);
                    }
                    continue;
                }
                // One that only its growth brings within the margin rests too, or it could never leave.
                None if piece == 0 && own.time == 0.0 => {
                    let status =
                        if self.whole.referee(key) { ImpactStatus::Touching } else { ImpactStatus::Hit };
                    Impact::new(status, 0.0, safe_step, cut_short | own.state & STUCK)
                }
                None => {
                    let status = match own.status() {
                        _ if mode == AS_SPECULATIVE => ImpactStatus::Speculative,
                        ImpactStatus::Touching => ImpactStatus::Hit,
                        status => status,
                    };
                    Impact::new(status, in_whole(own.time), in_whole(own.time), 0)
                }
            };
            let geometry = part.geometry.get(row).map(|geometry| match impact.described_at() {
                time if time > 0.0 && self.whole.describes_impacts() => {
                    ContactGeometry { gap: geometry.gap + (a.growth + b.growth) as f32, ..*geometry }
                }
                _ => self.geometry_at_start(key, &impact),
            });
            places.insert(key, found.keys.len());
            memory::extend(&mut found.keys, [key].into_iter())?;
            memory::extend(&mut found.geometry, geometry.into_iter())?;
            memory::extend(&mut found.impacts, self.whole.has_impacts().then_some(impact).into_iter())?;
        }
        check_limit(found.keys.len() as u64, self.whole.output.limit)
    }

    fn geometry_at_start(&self, key: ContactKey, impact: &Impact) -> ContactGeometry {
        let (pair, limit) =
            (referee::widened(self.whole.input.corners(key)), self.whole.gap_limit(Some(impact)));
        bytemuck::cast(features::describe(key.kind(), &pair, limit.into()).map(|value| value as f32))
    }
}

fn between(starts: &[Sphere], ends: &[Sphere], time: f64) -> Result<Vec<[f32; 3]>> {
    let position = |&[x, y, z, _]: &Sphere| widen([x, y, z]);
    let pairs = starts.par_iter().zip(ends).with_min_len(COPY_BLOCK);
    memory::collect(pairs.map(|(start, end)| position(start).lerp(position(end), time).as_vec3().into()))
}
