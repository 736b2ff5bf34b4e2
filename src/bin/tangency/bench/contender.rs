//! Who is timed.

use tangency::{Baseline, BodyKind, Engine};

use super::{Query, Rival};
use crate::report;

pub struct Contender {
    pub name: String,
    pub engine: Engine,
    pub way: Way,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// From arrays in host memory to results there.
    Hosted,
    Resident,
    Baseline(Baseline),
}

impl Contender {
    /// The CPU backend comes first.
    pub fn all(against: &[Rival]) -> Vec<Self> {
        let mut all = vec![Self { name: "cpu".into(), engine: Engine::cpu(), way: Way::Hosted }];
        let ways = [(Rival::Gpu, Way::Hosted, ""), (Rival::Resident, Way::Resident, " resident")];
        let ways: Vec<_> = ways.into_iter().filter(|(rival, ..)| against.contains(rival)).collect();
        for (number, engine) in (!ways.is_empty()).then(Engine::gpus).into_iter().flatten().enumerate() {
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
            all.extend(ways.iter().map(|&(_, way, how)| Self {
                name: format!("gpu{number}{how}{label}"),
                engine: engine.clone(),
                way,
            }));
        }
        if all.len() == 1 && !ways.is_empty() {
            report::to_stderr("note", "there is no GPU adapter to time");
        }
        all.extend(Baseline::all().filter(|_| against.contains(&Rival::Baselines)).map(|baseline| Self {
            name: baseline.name().into(),
            engine: Engine::baseline(baseline),
            way: Way::Baseline(baseline),
        }));
        all
    }

    pub fn takes(&self, query: Query, kind: BodyKind) -> bool {
        match self.way {
            Way::Hosted => true,
            Way::Resident => query == Query::Contacts,
            Way::Baseline(_) => query == Query::Contacts && kind == BodyKind::Particles,
        }
    }
}
