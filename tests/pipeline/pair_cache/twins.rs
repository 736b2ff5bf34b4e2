//! A scene that may cache pairs, beside one that starts from nothing at every query.

use tangency::glam::Vec3;
use tangency::{
    Body, BodyId, ContactQuery, Contacts, CrossingQuery, Engine, ResidentContacts, Scene, Stats, SweepQuery,
    UpdatePolicy,
};

use crate::resident::caller::whole_frame;
use crate::support::{assert_pairs, gpu};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backend {
    Cpu,
    Gpu,
    /// For the queries that can stay on the GPU.
    Resident,
}

/// Makes a test on each backend out of each function that takes one.
macro_rules! on_backends {
    ($backends:tt: $($test:ident),* $(,)?) => { $(on_backends!($test $backends);)* };
    ($test:ident [$($name:ident = $backend:ident),*]) => {
        mod $test {$(
            #[test]
            fn $name() {
                super::$test(super::Backend::$backend);
            }
        )*}
    };
}
pub(super) use on_backends;

pub struct Twins {
    pub cached: Scene,
    fresh: Scene,
    engine: Engine,
    residents: Option<Vec<(ContactQuery, ResidentContacts)>>,
}

impl Twins {
    pub fn new(backend: Backend) -> Self {
        Self::on(if backend == Backend::Cpu { Engine::cpu() } else { gpu() }, backend)
    }

    pub fn on(engine: Engine, backend: Backend) -> Self {
        let mut fresh = engine.scene();
        fresh.set_update_policy(UpdatePolicy::Rebuild);
        Self {
            cached: engine.scene(),
            fresh,
            engine,
            residents: (backend == Backend::Resident).then(Vec::new),
        }
    }

    pub fn both<T>(&mut self, change: impl Fn(&mut Scene) -> tangency::Result<T>) -> T {
        change(&mut self.fresh).unwrap();
        change(&mut self.cached).unwrap()
    }

    pub fn add<'a>(&mut self, body: impl Into<Body<'a>>) -> BodyId {
        let body = body.into();
        self.both(|scene| scene.add(body.clone()))
    }

    pub fn set_positions(&mut self, body: BodyId, positions: &[Vec3]) {
        self.both(|scene| scene.set_positions(body, &arrays(positions)));
    }

    #[track_caller]
    pub fn contacts(&mut self, query: &ContactQuery) -> Contacts {
        let Some(residents) = self.residents.as_mut().filter(|_| query.clone().merged(false) == *query)
        else {
            return self.compare(|scene| scene.contacts(query).unwrap());
        };
        let expected = self.fresh.contacts(query).unwrap();
        let place = residents.iter().position(|(own, _)| own == query).unwrap_or_else(|| {
            let capacity = expected.len() as u64 * 5 / 4;
            residents.push((query.clone(), self.cached.resident_contacts(query, capacity).unwrap()));
            residents.len() - 1
        });
        whole_frame(&mut self.cached, &mut residents[place].1);
        let found = residents[place].1.start_contacts().wait().unwrap();
        self.assert_equal(found, &expected)
    }

    #[track_caller]
    pub fn crossings(&mut self, query: &CrossingQuery) -> Contacts {
        self.compare(|scene| scene.crossings(query).unwrap())
    }

    #[track_caller]
    pub fn sweep(&mut self, query: &SweepQuery) -> Contacts {
        self.compare(|scene| scene.sweep(query).unwrap())
    }

    #[track_caller]
    pub fn safe_step(&mut self, query: &SweepQuery) -> Stats {
        let [found, expected] =
            [&mut self.cached, &mut self.fresh].map(|scene| scene.safe_step(query).unwrap());
        assert_eq!((found.fraction(), found.pairs().keys()), (expected.fraction(), expected.pairs().keys()));
        found.pairs().stats().clone()
    }

    #[track_caller]
    fn compare(&mut self, query: impl Fn(&mut Scene) -> Contacts) -> Contacts {
        let (found, expected) = (query(&mut self.cached), query(&mut self.fresh));
        self.assert_equal(found, &expected)
    }

    #[track_caller]
    fn assert_equal(&self, found: Contacts, expected: &Contacts) -> Contacts {
        assert_pairs(&self.engine, found.keys(), expected.keys());
        assert!(found.geometry() == expected.geometry() && found.impacts() == expected.impacts());
        assert!(found.crossing_geometry() == expected.crossing_geometry());
        assert!(found.shifts() == expected.shifts() && expected.stats().pairs_reused() == 0);
        found
    }
}

pub fn arrays(points: &[Vec3]) -> Vec<[f32; 3]> {
    points.iter().map(Vec3::to_array).collect()
}

pub fn vectors(points: &[[f32; 3]]) -> Vec<Vec3> {
    points.iter().map(|&point| point.into()).collect()
}

/// From -1 to 1 on each axis.
pub fn in_cube(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0))
}
