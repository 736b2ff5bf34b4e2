//! Long random runs of edits and queries. Each answer is that of a fresh scene without the disabled vertices' triangles
//! and segments, less those vertices' own pairs.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use tangency::{
    Backend, BodyId, BodyKind, Cast, Contact, ContactId, ContactKind, ContactQuery, Contacts, CrossingQuery,
    Engine, Feature, Filter, Hit, HitQuery, PeriodicBox, ResidentContacts, Sampler, Scene, SweepQuery,
    Tracker,
};

use super::model::{Model, SIZE};
use crate::props::vector;
use crate::resident::caller::whole_frame;
use crate::support::{assert_pairs, engines};

const STEPS: usize = 80;
const MARGIN: f32 = 0.1 * SIZE;

/// What an id must stand for.
type Name = (ContactKind, [(BodyId, (Vec<u32>, usize)); 2], Option<[i32; 3]>);

struct Run {
    engine: Engine,
    random: Rng,
    scene: Scene,
    bodies: Vec<Model>,
    cell: Option<PeriodicBox>,
    sampler: Sampler,
    resident: Option<ResidentContacts>,
    tracker: Tracker,
    earlier: Contacts,
    ids: HashMap<Name, ContactId>,
    names: HashMap<ContactId, Name>,
    /// How many contacts went on from one query to the next, and how many pairs came from the cache.
    totals: [u64; 2],
}

impl Run {
    fn new(engine: &Engine, seed: u64, is_periodic: bool) -> Self {
        let (mut scene, mut random) = (engine.scene(), Rng::with_seed(seed));
        let cell = is_periodic.then(|| PeriodicBox::new([0.25; 3], [0.75; 3]));
        scene.set_periodic_box(cell).unwrap();
        scene.set_skin(random.choice([0.0, 0.3 * SIZE]).unwrap()).unwrap();
        let query = ContactQuery::new().margin(MARGIN);
        let mut run = Self {
            engine: engine.clone(),
            resident: (engine.backend() == Backend::Gpu).then(|| scene.resident_contacts(&query, 1).unwrap()),
            earlier: scene.contacts(&query).unwrap(),
            random,
            scene,
            bodies: Vec::new(),
            cell,
            sampler: Sampler::new(400).seed(seed),
            tracker: Tracker::new(),
            ids: HashMap::new(),
            names: HashMap::new(),
            totals: [0; 2],
        };
        let mut kinds = [BodyKind::Particles, BodyKind::Particles, BodyKind::Strands, BodyKind::Mesh];
        run.random.shuffle(&mut kinds);
        kinds.into_iter().for_each(|kind| run.add(kind));
        run
    }

    fn add(&mut self, kind: BodyKind) {
        let is_wall = self.cell.is_some() && kind != BodyKind::Particles;
        let filter = Filter::new().rings(self.random.u32(..3)).fixed(is_wall || self.random.u8(..6) == 0);
        let filter =
            filter.self_collision(self.random.u8(..6) > 0).world(u32::from(self.random.u8(..8) == 0));
        self.bodies.push(Model::new(&mut self.scene, &mut self.random, kind, filter));
    }

    fn change(&mut self) {
        let Self { scene, random, bodies, .. } = self;
        let place = random.usize(..bodies.len());
        match random.u8(..40) {
            0 => {
                scene.remove(bodies.remove(place).id).unwrap();
                let kind = random.choice([BodyKind::Particles, BodyKind::Strands, BodyKind::Mesh]).unwrap();
                self.add(kind);
            }
            1..16 => bodies[place].edit(scene, random),
            _ => bodies[place].advance(scene, random),
        }
    }

    fn model(&self, feature: Feature) -> &Model {
        self.bodies.iter().find(|body| body.id == feature.body()).unwrap()
    }

    fn is_enabled(&self, feature: Feature) -> bool {
        self.model(feature).is_enabled(feature)
    }

    fn enabled(&self, contacts: &Contacts) -> Vec<String> {
        contacts
            .iter()
            .filter(|contact| self.is_enabled(contact.a()) && self.is_enabled(contact.b()))
            .map(describe)
            .collect()
    }

    #[track_caller]
    fn compare(&mut self, fresh: &mut Scene, query: impl Fn(&mut Scene) -> Contacts) -> Contacts {
        let found = query(&mut self.scene);
        assert_pairs(
            &self.engine,
            &found.iter().map(describe).collect::<Vec<_>>(),
            &self.enabled(&query(fresh)),
        );
        self.totals[1] += found.stats().pairs_reused();
        found
    }

    fn step(&mut self) {
        (0..self.random.usize(1..4)).for_each(|_| self.change());
        let mut fresh = self.engine.scene();
        fresh.set_periodic_box(self.cell).unwrap();
        for body in &self.bodies {
            body.remains().add_to(&mut fresh);
            assert!(self.scene.body(body.id).unwrap().enabled().eq(body.enabled.iter().copied()));
            if !body.enabled.contains(&false) {
                assert_eq!(self.scene.edges(body.id).unwrap(), fresh.edges(body.id).unwrap());
            }
        }
        let query = ContactQuery::new().margin(MARGIN);
        match (self.random.u8(..10), self.cell) {
            (0, _) => drop(self.compare(&mut fresh, |scene| scene.sweep(&SweepQuery::new()).unwrap())),
            (1, _) => drop(self.compare(&mut fresh, |scene| scene.crossings(&CrossingQuery::new()).unwrap())),
            (2, None) => self.check_casts(&mut fresh),
            (3, None) => {
                let all = self.enabled(&fresh.contacts(&query).unwrap());
                let all: BTreeSet<_> = all.iter().map(|words| words.split(';').next().unwrap()).collect();
                for _frame in 0..3 {
                    let sampled = self.scene.sample(&query, &mut self.sampler).unwrap();
                    assert!(
                        sampled
                            .iter()
                            .all(|contact| all.contains(describe(contact).split(';').next().unwrap()))
                    );
                }
            }
            (4, None) if self.resident.is_some() => {
                let resident = self.resident.as_mut().unwrap();
                whole_frame(&mut self.scene, resident);
                let found = Vec::from_iter(resident.start_contacts().wait().unwrap().iter().map(describe));
                assert_pairs(&self.engine, &found, &self.enabled(&fresh.contacts(&query).unwrap()));
            }
            _ => {
                let query = query.shifts(self.cell.is_some());
                let found = self.compare(&mut fresh, |scene| scene.contacts(&query).unwrap());
                self.check_history(found);
            }
        }
    }

    fn check_casts(&mut self, fresh: &mut Scene) {
        let cast =
            |_| Cast::ray((vector(&mut self.random, 0.2) + 0.5).into(), vector(&mut self.random, 1.0).into());
        let casts: Vec<_> = (0..40).map(cast).collect();
        let [found, all] =
            [&mut self.scene, fresh].map(|scene| scene.cast(&casts, &HitQuery::all()).unwrap());
        let describe = |hit: Hit| (unnumbered(hit.feature()), hit.distance());
        let expected: Vec<_> =
            all.iter().filter(|hit| self.is_enabled(hit.feature())).map(describe).collect();
        assert_pairs(&self.engine, &found.iter().map(describe).collect::<Vec<_>>(), &expected);
    }

    fn check_history(&mut self, now: Contacts) {
        for contact in &now {
            let mut features =
                [contact.a(), contact.b()].map(|feature| (feature.body(), self.model(feature).name(feature)));
            if contact.kind() == ContactKind::EdgeEdge {
                features.sort();
            }
            let name = (contact.kind(), features, contact.shift());
            assert_eq!(*self.ids.entry(name.clone()).or_insert(contact.id()), contact.id(), "{name:?}");
            assert_eq!(*self.names.entry(contact.id()).or_insert(name.clone()), name);
        }
        let indices: HashMap<_, _> = self.earlier.iter().map(|contact| contact.id()).zip(0..).collect();
        let expected: Vec<_> = now.iter().map(|contact| indices.get(&contact.id()).copied()).collect();
        assert!(now.indices_in(&self.earlier) == expected);
        self.totals[0] += expected.iter().flatten().count() as u64;

        let [new, old] = [&now, &self.earlier]
            .map(|contacts| BTreeSet::from_iter(contacts.iter().map(|contact| contact.id())));
        let events = self.tracker.update(now.clone());
        assert!(events.began().map(|contact| contact.id()).eq(new.difference(&old).copied()));
        assert!(events.continued().map(|contact| contact.id()).eq(new.intersection(&old).copied()));
        assert!(events.ended().map(|contact| contact.id()).eq(old.difference(&new).copied()));
        self.earlier = now;
    }
}

/// A feature without its index, which differs in the fresh scene.
fn unnumbered(feature: Feature) -> (BodyId, Vec<u32>) {
    (feature.body(), feature.vertices().to_vec())
}

/// The pair, and after a semicolon all else.
fn describe(contact: Contact) -> String {
    let pair = (contact.kind(), unnumbered(contact.a()), unnumbered(contact.b()));
    format!(
        "{pair:?}; {:?}",
        (
            contact.gap(),
            contact.normal(),
            contact.weights(),
            contact.point(),
            contact.impact(),
            contact.shift()
        )
    )
}

fn play(seeds: std::ops::Range<u64>, is_periodic: bool) {
    for engine in engines() {
        // The host's part is the same for both, and a fresh scene on a GPU is slow.
        let stride = if engine.backend() == Backend::Cpu { 1 } else { 8 };
        let mut totals = [0; 2];
        for seed in seeds.clone().step_by(stride) {
            eprintln!("{engine:?}, seed {seed}");
            let mut run = Run::new(&engine, seed, is_periodic);
            (0..STEPS).for_each(|_| run.step());
            totals = [totals[0] + run.totals[0], totals[1] + run.totals[1]];
        }
        let [continued, reused] = totals;
        assert!(continued > 10_000 && (reused > 10_000 || stride > 1), "{totals:?}");
    }
}

#[test]
fn edited_scenes_equal_fresh_ones_and_keep_their_ids() {
    play(0..24, false);
}

#[test]
fn edited_periodic_scenes_equal_fresh_ones_and_keep_their_ids() {
    play(0..16, true);
}

#[test]
#[ignore = "takes minutes: scripts/test --full runs it"]
fn many_more_edited_scenes_equal_fresh_ones() {
    play(24..224, false);
    play(16..116, true);
}
