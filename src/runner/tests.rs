//! Every kind of CPU job heeds its cancellation.

use super::*;
use crate::engine::Engine;
use crate::generate::{Generator, Preset};
use crate::job::Cancellation;
use crate::query::ccd::SweepQuery;
use crate::query::contacts::ContactQuery;
use crate::query::sampling::Sampler;
use crate::types::Error;

#[test]
fn a_cancelled_job_stops_and_its_workspace_is_freed() {
    let mut scene = Engine::cpu().scene();
    scene.add(Generator::new(Preset::Uniform, 1000).frame(0).unwrap().body(0.0)).unwrap();
    let particles = || crate::bvh_tests::spheres(vec![[0.0, 0.0, 0.0, 1.0]; 100]);
    for (baseline, job) in [
        (None, particles()),
        (Some(Baseline::BruteForce), particles()),
        (
            None,
            crate::query::sampling::job(&mut scene.context, &ContactQuery::new(), &Sampler::new(100))
                .unwrap(),
        ),
        (None, crate::query::ccd::job(&mut scene.context, &SweepQuery::new()).unwrap()),
    ] {
        let ((guard, cancellation), pool) = (Cancellation::guarded(), Pool::default());
        let job = Job { cancellation, ..job };
        let run = || run_on_cpu(&pool, baseline, &job, Found::default(), no_host_step);
        let rebuilt = run().unwrap().stats.features_rebuilt();
        drop(guard);
        assert!(matches!(
            cpu::run(&mut Default::default(), baseline, &job, Found::default()),
            Err(Error::Device { .. })
        ));
        assert!(run().is_err());
        let job = Job { cancellation: Cancellation::default(), ..job };
        assert_eq!(
            run_on_cpu(&pool, baseline, &job, Found::default(), no_host_step)
                .unwrap()
                .stats
                .features_rebuilt(),
            rebuilt
        );
    }
}
