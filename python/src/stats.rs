//! A query's times and work counts, as a dictionary.

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use tangency::{Stage, Stats};

pub fn dictionary<'py>(py: Python<'py>, stats: &Stats) -> PyResult<Bound<'py, PyDict>> {
    let all = [
        ("pair_tests", stats.pair_tests()),
        ("pairs_reused", stats.pairs_reused()),
        ("nodes_visited", stats.nodes_visited()),
        ("borderline_pairs", stats.borderline_pairs()),
        ("features_rebuilt", stats.features_rebuilt()),
        ("features_refitted", stats.features_refitted()),
        ("dispatches", stats.dispatches()),
        ("dispatches_skipped", stats.dispatches_skipped()),
        ("device_waits", stats.device_waits()),
        ("bytes_uploaded", stats.bytes_uploaded()),
        ("bytes_read_back", stats.bytes_read_back()),
    ]
    .into_py_dict(py)?;
    let times = Stage::all().filter_map(|stage| Some((stage.name(), 1e3 * stats.time(stage)?.as_secs_f64())));
    all.set_item("ms", times.into_py_dict(py)?)?;
    Ok(all)
}
