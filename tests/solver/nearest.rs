//! The nearest features of a point, and the weights of hits.

use fastrand::Rng;
use tangency::glam::Vec3;
use tangency::{Cast, Engine, Error, FeatureKind, Filter, HitQuery, Particles, Probe, Scene};

use crate::oracle::{on_segment, on_triangle, wide};
use crate::shapes::{Chain, FIXED, Shape, askew, noise};
use crate::support::engines;

struct Bodies {
    ball: Shape,
    chain: Chain,
    grains: Vec<[f32; 3]>,
}

impl Bodies {
    fn new(random: &mut Rng) -> Self {
        let grains = (0..500).map(|_| (noise(random) * 2.0).into()).collect();
        Self {
            ball: Shape::sphere(20).map(|at| askew() * at),
            chain: Chain::new((0..40).map(|_| noise(random) * 2.0)),
            grains,
        }
    }

    fn scene(&self, engine: &Engine) -> Scene {
        let mut scene = engine.scene();
        scene.add(self.ball.mesh().filter(FIXED)).unwrap();
        scene.add(self.chain.strands().radius(0.02)).unwrap();
        scene.add(Particles::new(&self.grains).radius(0.05)).unwrap();
        scene
    }

    fn gaps(&self, point: [f32; 3]) -> Vec<f64> {
        let point = wide(point);
        let of_ball = (0..self.ball.triangles.len())
            .map(|at| on_triangle(point, self.ball.corners(at).map(wide)).distance(point));
        let of_chain = self
            .chain
            .0
            .windows(2)
            .map(|ends| on_segment(point, [wide(ends[0]), wide(ends[1])]).distance(point) - 0.02);
        let mut gaps: Vec<_> = of_ball
            .chain(of_chain)
            .chain(self.grains.iter().map(|&grain| wide(grain).distance(point) - 0.05))
            .collect();
        gaps.sort_by(f64::total_cmp);
        gaps
    }
}

#[test]
fn the_nearest_features_are_those_of_brute_force_and_alike_on_both_backends() {
    let mut random = Rng::with_seed(3);
    let bodies = Bodies::new(&mut random);
    // From the centre every triangle is about as near, and at a vertex several are exactly.
    let mut points = vec![[0.0; 3], bodies.ball.vertices[0], bodies.ball.vertices[99], [300.0; 3]];
    points.extend((0..200).map(|_| (noise(&mut random) * 2.0).to_array()));
    let (probes, gaps): (Vec<_>, Vec<_>) =
        points.iter().map(|&point| (Probe::point(point), bodies.gaps(point))).unzip();
    let mut scenes = engines().map(|engine| bodies.scene(&engine));
    for count in [1, 2, 16, 17, 50, 128] {
        let [cpu, gpu] = scenes.each_mut().map(|scene| scene.nearest_features(&probes, count).unwrap());
        assert!(cpu.iter().eq(&gpu) && cpu.len() == count as usize * points.len(), "{count}");
        assert!(
            gpu.stats().borderline_pairs() < (60 + 6 * u64::from(count)) * points.len() as u64,
            "{count}: {:?}",
            gpu.stats()
        );
        for (query, gaps) in gaps.iter().enumerate() {
            assert!(
                cpu.of(query)
                    .zip(gaps)
                    .all(|(hit, gap)| (f64::from(hit.signed_distance()) - gap).abs() < 1e-6 * (1.0 + gap))
            );
        }
    }
    for scene in &mut scenes {
        let within = scene.nearest_features(&[Probe::sphere(points[9], 0.1).reach(0.2)], 128).unwrap();
        assert_eq!(within.len(), gaps[9].iter().filter(|&&gap| gap <= 0.3).count().min(128));
        for count in [0, 129] {
            assert!(matches!(scene.nearest_features(&probes, count), Err(Error::InvalidOption { .. })));
        }
    }
}

#[test]
fn a_hits_weights_give_its_point() {
    let mut random = Rng::with_seed(7);
    let bodies = Bodies::new(&mut random);
    let mut cast =
        |radius: f32| Cast::sphere((noise(&mut random) * 2.0).into(), radius, noise(&mut random).into());
    let casts: Vec<_> = (0..600).map(|at| cast([0.0, 0.1][at % 2])).collect();
    let probes: Vec<_> = casts
        .iter()
        .map(|cast| Probe::capsule([cast.origin(), cast.origin().map(|at| at + 0.1)], 0.01))
        .collect();
    for engine in engines() {
        let (mut scene, mut counts) = (bodies.scene(&engine), [0; 3]);
        for hits in [scene.cast(&casts, &HitQuery::first()).unwrap(), scene.closest_points(&probes).unwrap()]
        {
            for hit in &hits {
                let (vertices, radius) = match hit.feature().kind() {
                    FeatureKind::Face => (&bodies.ball.vertices, 0.0),
                    FeatureKind::Edge => (&bodies.chain.0, 0.02),
                    _ => (&bodies.grains, 0.05),
                };
                let feature = hit.feature();
                let corners = feature.vertices().iter().zip(hit.weights());
                let core: Vec3 =
                    corners.map(|(&vertex, weight)| Vec3::from(vertices[vertex as usize]) * weight).sum();
                assert!(
                    (core + Vec3::from(hit.normal()) * radius).distance(hit.point().into()) < 5e-5,
                    "{engine:?}: {hit:?}"
                );
                assert!(hit.weights().iter().all(|&weight| weight >= 0.0));
                counts[hit.feature().kind() as usize] += 1;
            }
        }
        assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
    }
}

#[test]
fn probes_that_find_fewer_than_they_want_leave_no_gaps() {
    let mut random = Rng::with_seed(5);
    let grains: Vec<[f32; 3]> = (0..40).map(|_| noise(&mut random).into()).collect();
    let probes: Vec<_> =
        (0..5000).map(|number| Probe::point(noise(&mut random).into()).mask(number % 4)).collect();
    let [cpu, gpu] = engines().map(|engine| {
        let mut scene = engine.scene();
        scene.add(Particles::new(&grains[..3]).filter(Filter::new().layer(1))).unwrap();
        scene.add(Particles::new(&grains[3..]).filter(Filter::new().layer(2))).unwrap();
        scene.nearest_features(&probes, 5).unwrap()
    });
    assert!((0..probes.len()).all(|query| cpu.of(query).len() == [0, 3, 5, 5][query % 4]));
    assert!(cpu.iter().eq(&gpu));
}
