// Reads the probes' tickets. Writes the probes, with what f32 shows of those that the search did not test.
// One invocation draws and tests one.

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<uniform> sides: Sides;
@group(0) @binding(2) var<storage> tickets: array<Ticket>;
@group(0) @binding(3) var<storage> meetings: array<Meeting>;
@group(0) @binding(4) var<storage> ids: array<u32>;
@group(0) @binding(5) var<storage> tables: array<u32>;
@group(0) @binding(6) var<storage> seen: array<u32>;
@group(0) @binding(7) var<storage> trials: array<Trial>;
@group(0) @binding(8) var<storage> vertices: array<Sphere>;
@group(0) @binding(9) var<storage, read_write> probes: array<Trial>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let number = invocation_index(group, lane);
    let ticket = number / params.probes_each;
    if ticket >= params.probe_tickets {
        return;
    }
    var probe: Trial;
    if tickets[ticket].pairs > 0u {
        probe.key = pair_of_ticket(ticket, random(PROBE, number) % tickets[ticket].pairs);
        if is_new(probe.key) {
            let kind = key_kind(probe.key);
            let verdict = judge(kind, pair_of(corners_of(kind, probe.key)), params.margin);
            probe.state = u32(verdict.possible) * POSSIBLE + u32(verdict.certain) * CERTAIN;
        }
    }
    probes[number] = probe;
}
