//! What was measured, what follows from it, and its JSON.

use serde_json::{Value, json};
use sysinfo::{CpuRefreshKind, RefreshKind, System};
use tangency::{AdapterInfo, Baseline};

use super::Query;
use super::implementation::{Implementation, Mode};
use super::measurement::Measurement;
use super::motion::Motion;
use crate::devices;

/// About what brute force takes for a pair, so that it is not started on a scene of millions.
const SECONDS_PER_PAIR: f64 = 2e-10;

pub struct Results<'a> {
    pub processor: String,
    pub implementations: &'a [Implementation],
    pub groups: Vec<Group<'a>>,
    motion: Option<Motion>,
}

/// One query on one scene. The CPU backend's series is the first.
pub struct Group<'a> {
    pub scene: String,
    pub query: Query,
    pub series: Vec<Series<'a>>,
}

pub struct Series<'a> {
    pub implementation: &'a Implementation,
    pub points: Vec<Point>,
}

pub struct Point {
    pub size: usize,
    /// Or why it was left out.
    pub outcome: Result<Measurement, String>,
}

impl Point {
    pub fn median(&self) -> Option<f64> {
        self.outcome.as_ref().ok().map(|measurement| measurement.times[1])
    }
}

impl Series<'_> {
    /// Each size that was timed, with its median.
    pub fn medians(&self) -> impl DoubleEndedIterator<Item = (f64, f64)> + Clone {
        self.points.iter().filter_map(|point| Some((point.size as f64, point.median()?)))
    }

    /// The seconds that a frame should take, from the growth between the last two sizes.
    pub fn extrapolate(&self, size: usize) -> f64 {
        let (size, mut medians) = (size as f64, self.medians().rev());
        match (self.implementation.mode, medians.next(), medians.next()) {
            (Mode::Baseline(Baseline::BruteForce), ..) => SECONDS_PER_PAIR * size * size / 2.0,
            (_, Some((last, time)), Some((before, earlier))) => {
                time / 1e3 * (size / last).powf((time / earlier).log(last / before).clamp(0.0, 2.0))
            }
            _ => 0.0,
        }
    }

    /// The size from which on it is faster than the CPU backend, by log-log interpolation.
    pub fn crossover(&self, cpu: &Self) -> Option<usize> {
        let lead = |(ours, theirs): (&Point, &Point)| {
            Some((ours.size as f64, (theirs.median()? / ours.median()?).ln()))
        };
        crossover_size(&self.points.iter().zip(&cpu.points).filter_map(lead).collect::<Vec<_>>())
    }
}

/// `leads` are positive at the sizes where it is ahead.
fn crossover_size(leads: &[(f64, f64)]) -> Option<usize> {
    let Some(behind) = leads.iter().rposition(|&(_, lead)| lead <= 0.0) else {
        return leads.first().map(|&(size, _)| size as usize);
    };
    let ((before, lag), &(after, lead)) = (leads[behind], leads.get(behind + 1)?);
    Some((before * (after / before).powf(lag / (lag - lead))).round() as usize)
}

impl<'a> Results<'a> {
    pub fn new(implementations: &'a [Implementation], motion: Option<Motion>) -> Self {
        let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        let processor = system.cpus().first().map_or("unknown", |cpu| cpu.brand().trim()).to_owned();
        Self { processor, implementations, groups: Vec::new(), motion }
    }

    pub fn add(&mut self, scene: String, query: Query, series: Vec<Series<'a>>) {
        self.groups.push(Group { scene, query, series });
    }

    /// Each once, with its short name.
    pub fn adapters(&self) -> Vec<(&str, &AdapterInfo)> {
        let named = |implementation: &'a Implementation| {
            Some((implementation.name.split(' ').next()?, implementation.engine.adapter()?))
        };
        let mut adapters: Vec<_> = self.implementations.iter().filter_map(named).collect();
        adapters.dedup_by_key(|(name, _)| *name);
        adapters
    }

    pub fn json(&self) -> Value {
        let series =
            self.groups.iter().flat_map(|group| group.series.iter().map(move |series| (group, series)));
        let series = series.map(|(group, series)| {
            json!({
                "scene": group.scene,
                "query": group.query.name(),
                "motion": self.motion.map(Motion::name),
                "contender": series.implementation.name,
                "software": series.implementation.engine.adapter().is_some_and(AdapterInfo::is_software),
                "overtakes_at": series.crossover(&group.series[0]),
                "points": series.points.iter().map(point_json).collect::<Value>(),
            })
        });
        json!({
            "version": env!("CARGO_PKG_VERSION"),
            "system": format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            "processor": self.processor,
            "cpu": self.implementations[0].engine.device_name(),
            "adapters": self.adapters().into_iter().map(|(_, adapter)| devices::as_json(adapter)).collect::<Value>(),
            "series": series.collect::<Value>(),
        })
    }
}

fn point_json(Point { size, outcome }: &Point) -> Value {
    let Measurement { times: [min, _, max], hash, memory, report, kernels, steps, .. } = match outcome {
        Ok(measurement) => measurement,
        Err(reason) => return json!({ "size": size, "left_out": reason }),
    };
    let mut point = report.clone();
    (point["size"], point["hash"]) = ((*size).into(), hash.clone().into());
    point["spread_ms"] = json!({ "least": min, "most": max });
    point["memory"] = json!({ "host_bytes": memory.host, "device_bytes": memory.device });
    if let &Some([reusing, all]) = steps {
        point["steps"] = json!({ "all": all, "reusing_pairs": reusing });
    }
    if !kernels.is_empty() {
        point["kernel_ms"] = kernels.iter().cloned().collect();
    }
    point
}

#[cfg(test)]
mod tests {
    use super::crossover_size;

    #[test]
    fn the_crossover_is_where_it_gets_ahead_for_good() {
        let at =
            |leads: [f64; 3]| crossover_size(&[(100.0, leads[0]), (10_000.0, leads[1]), (1e6, leads[2])]);
        assert_eq!(at([-1.0, 1.0, 2.0]), Some(1000));
        assert_eq!(at([1.0, -2.0, 2.0]), Some(100_000));
        assert_eq!(at([1.0, 1.0, 1.0]), Some(100));
        assert_eq!([at([1.0, 1.0, -1.0]), crossover_size(&[])], [None; 2]);
    }
}
