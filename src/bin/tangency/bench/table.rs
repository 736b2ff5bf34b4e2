//! The results as text, a part at a time.

use serde_json::Value;

use super::Query;
use super::measurement::Measurement;
use super::motion::Motion;
use super::results::{Point, Results, Series};
use crate::report;

const WIDTHS: [usize; 8] = [9, 15, 8, 9, 11, 8, 7, 17];

pub fn hardware(results: &Results<'_>) -> String {
    let mut lines =
        vec![format!("cpu   {} ({})", results.processor, results.implementations[0].engine.device_name())];
    lines.extend(results.adapters().into_iter().map(|(name, adapter)| {
        let warning = if adapter.is_software() {
            "\n      It is emulated on the CPU, so its times are not a GPU's."
        } else {
            ""
        };
        format!("{name}  {} ({}, {}){warning}", adapter.name(), adapter.api(), adapter.driver())
    }));
    lines.join("\n")
}

pub fn heading(scene: String, query: Query, motion: Option<Motion>) -> String {
    let motion = motion.map_or(String::new(), |motion| format!(", mean of a loop: {}", motion.name()));
    let cells =
        ["ms", "spread", "× cpu", "rows", "pair tests", "host MB", "GPU MB", "hash"].map(String::from);
    format!(
        "\n{}, {}{motion}\n{}",
        report::escaped(&scene),
        query.name(),
        row("size", "on", cells, "slowest stages")
    )
}

/// Those of the last size.
pub fn latest_rows(all: &[Series<'_>]) -> String {
    let cpu = all[0].points.last().and_then(Point::median).unwrap_or(f64::NAN);
    let rows = all.iter().filter_map(|series| {
        let (Point { size, outcome }, name) = (series.points.last()?, &series.implementation.name);
        let Measurement { times: [min, median, max], rows, hash, memory, report, kernels, steps } =
            match outcome {
                Ok(measurement) => measurement,
                Err(reason) => return Some(format!("{size:>8}  {name:24} left out: {reason}")),
            };
        let megabytes = |bytes: u64| format!("{:.1}", bytes as f64 / 1e6);
        let cells = [
            rounded(*median),
            format!("{}-{}", rounded(*min), rounded(*max)),
            rounded(median / cpu),
            rows.to_string(),
            report["pair_tests"].to_string(),
            megabytes(memory.host),
            memory.device.map_or("-".into(), megabytes),
            hash.clone(),
        ];
        let stages = report["ms"].as_object().into_iter().flatten().filter(|(name, _)| *name != "total");
        let mut stages: Vec<_> =
            stages.filter_map(|(name, ms)| Some((name, ms.as_f64().filter(|&ms| ms > 0.0)?))).collect();
        stages.sort_by(|a, b| b.1.total_cmp(&a.1));
        let slowest: Vec<_> =
            stages.iter().take(2).map(|(name, ms)| format!("{name} {}", rounded(*ms))).collect();
        let kernels = kernels.iter().map(|(kernel, ms)| format!("\n{:12}{kernel:34} {ms:8.3}", ""));
        Some(
            row(&size.to_string(), name, cells, &slowest.join(", "))
                + &steps.map_or(String::new(), |steps| reuse(steps, report))
                + &kernels.collect::<String>(),
        )
    });
    rows.collect::<Vec<_>>().join("\n")
}

/// The line below a loop's row.
fn reuse([reusing, all]: [usize; 2], report: &Value) -> String {
    let [recorded, skipped] =
        ["dispatches", "dispatches_skipped"].map(|key| report[key].as_u64().unwrap_or(0));
    let dispatches =
        format!("; the median step works in {} of its {recorded} dispatches", recorded - skipped);
    format!("\n{:12}{reusing} of {all} steps reuse pairs{}", "", if recorded > 0 { &dispatches } else { "" })
}

/// Where each adapter overtakes the CPU.
pub fn crossovers(all: &[Series<'_>]) -> impl Iterator<Item = String> {
    all.iter().filter(|series| series.implementation.engine.adapter().is_some()).filter_map(|series| {
        let (name, (smallest, _), (largest, _)) =
            (&series.implementation.name, series.medians().next()?, series.medians().next_back()?);
        Some(match series.crossover(&all[0]) {
            Some(size) if size as f64 == smallest => {
                format!("{name} is faster than the CPU at every size that was timed")
            }
            Some(size) => format!(
                "{name} overtakes the CPU at about {}",
                size.next_multiple_of(10usize.pow(size.ilog10().saturating_sub(1)))
            ),
            None => format!("{name} has not overtaken the CPU at {largest}"),
        })
    })
}

fn row(size: &str, name: &str, cells: [String; 8], last: &str) -> String {
    let cells: String = cells.iter().zip(WIDTHS).map(|(cell, width)| format!(" {cell:>width$}")).collect();
    format!("{size:>8}  {name:24}{cells}  {last}").trim_end().into()
}

/// To three figures, or a whole number.
fn rounded(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize)
}
