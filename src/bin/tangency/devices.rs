//! `tangency devices`: the adapters and their limits.

use serde_json::json;
use tangency::{AdapterInfo, Engine};

use crate::failure::Failure;
use crate::report;

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object in place of the list
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let (cpu, adapters) = (Engine::cpu().device_name(), Engine::adapters());
    if args.json {
        let adapters: Vec<_> = adapters.iter().map(as_json).collect();
        return report::to_stdout(&json!({ "cpu": cpu, "adapters": adapters }).to_string());
    }
    let mut lines = vec![format!("cpu  {cpu}")];
    lines.extend(adapters.iter().map(as_text));
    if adapters.is_empty() {
        lines.extend(Engine::gpu().err().map(|error| format!("gpu  {error}")));
    }
    report::to_stdout(&lines.join("\n"))
}

pub fn as_json(adapter: &AdapterInfo) -> serde_json::Value {
    json!({
        "name": adapter.name(),
        "api": adapter.api(),
        "driver": adapter.driver(),
        "software": adapter.is_software(),
        "timestamps": adapter.has_timestamps(),
        "max_binding_bytes": adapter.max_binding_bytes(),
        "max_particles": adapter.max_particles(),
    })
}

fn as_text(adapter: &AdapterInfo) -> String {
    format!(
        "gpu  {adapter}\n     {}, {}\n     {} MiB a binding, up to {} particles, {} timestamp queries",
        adapter.api(),
        adapter.driver(),
        adapter.max_binding_bytes() >> 20,
        adapter.max_particles(),
        if adapter.has_timestamps() { "with" } else { "without" },
    )
}
