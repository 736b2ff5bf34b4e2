//! Every kind of CPU job heeds its cancellation.

use super::*;
use crate::generate::{Generator, Preset};
use crate::job::Cancellation;
use crate::{ContactQuery, Engine, Sampler, SweepQuery};

#[test]
fn a_cancelled_job_stops_and_its_workspace_is_freed() {
    let mut scene = Engine::cpu().scene();
    scene.add(Generator::new(Preset::Uniform, 1000).frame(0).unwrap().body(0.0)).unwrap();
    let particles = || crate::structure_tests::spheres(vec![[0.0, 0.0, 0.0, 1.0]; 100]);
    for (baseline, job) in [
        (None, particles()),
        (Some(Baseline::BruteForce), particles()),
        (None, scene.sampled_job(&ContactQuery::new(), &Sampler::new(100)).unwrap()),
        (None, scene.swept_job(&SweepQuery::new()).unwrap()),
    ] {
        let ((guard, cancellation), pool) = (Cancellation::guarded(), Pool::default());
        let job = Job { cancellation, ..job };
        let run = || run_on_cpu(&pool, baseline, &job, Found::default());
        let rebuilt = run().unwrap().stats.features_rebuilt();
        drop(guard);
        assert!(matches!(
            cpu::run(&mut Default::default(), baseline, &job, Found::default()),
            Err(Error::Device { .. })
        ));
        assert!(run().is_err());
        let job = Job { cancellation: Cancellation::default(), ..job };
        assert_eq!(
            run_on_cpu(&pool, baseline, &job, Found::default()).unwrap().stats.features_rebuilt(),
            rebuilt
        );
    }
}
