//! The backends and baselines that are timed.

use tangency::{Baseline, BodyKind, Engine};

use super::{Against, Query};
use crate::report;

pub struct Implementation {
    pub name: String,
    pub engine: Engine,
    pub mode: Mode,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// From arrays in host memory to results there.
    Readback,
    Resident,
    Baseline(Baseline),
}

impl Implementation {
    /// The CPU backend comes first.
    pub fn all(against: &[Against]) -> Vec<Self> {
        let mut all = vec![Self { name: "cpu".into(), engine: Engine::cpu(), mode: Mode::Readback }];
        let modes = [(Against::Gpu, Mode::Readback, ""), (Against::Resident, Mode::Resident, " resident")];
        let modes: Vec<_> = modes.into_iter().filter(|(choice, ..)| against.contains(choice)).collect();
        for (number, engine) in (!modes.is_empty()).then(Engine::gpus).into_iter().flatten().enumerate() {
            let Ok(engine) = engine
                .inspect_err(|error| report::to_stderr("note", &format!("gpu{number} is left out: {error}")))
            else {
                continue;
            };
            let label = if engine.adapter().is_some_and(|adapter| adapter.is_software()) {
                " (software)"
            } else {
                ""
            };
            all.extend(modes.iter().map(|&(_, mode, suffix)| Self {
                name: format!("gpu{number}{suffix}{label}"),
                engine: engine.clone(),
                mode,
            }));
        }
        if all.len() == 1 && !modes.is_empty() {
            report::to_stderr("note", "there is no GPU adapter to time");
        }
        all.extend(Baseline::all().filter(|_| against.contains(&Against::Baselines)).map(|baseline| Self {
            name: baseline.name().into(),
            engine: Engine::baseline(baseline),
            mode: Mode::Baseline(baseline),
        }));
        all
    }

    pub fn supports(&self, query: Query, kind: BodyKind) -> bool {
        match self.mode {
            Mode::Readback => true,
            Mode::Resident => query == Query::Contacts,
            Mode::Baseline(_) => query == Query::Contacts && kind == BodyKind::Particles,
        }
    }
}
