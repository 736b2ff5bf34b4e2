// Reads the tickets. Writes a round's draws after the room for trials, and bids for those that are new.
// One invocation draws one pair from its own stretch of the pool.

@group(0) @binding(0) var<uniform> params: SampleParams;
@group(0) @binding(1) var<uniform> progress: Progress;
@group(0) @binding(2) var<uniform> sides: Sides;
@group(0) @binding(3) var<storage> tickets: array<Ticket>;
@group(0) @binding(4) var<storage> meetings: array<Meeting>;
@group(0) @binding(5) var<storage> ids: array<u32>;
@group(0) @binding(6) var<storage> tables: array<u32>;
@group(0) @binding(7) var<storage> seen: array<u32>;
@group(0) @binding(8) var<storage, read_write> trials: array<Trial>;
@group(0) @binding(9) var<storage> pool_starts: array<u32>;
@group(0) @binding(10) var<storage, read_write> bids: array<atomic<u32>>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let number = invocation_index(group, lane);
    if number >= progress.sources {
        return;
    }
    let stretch = progress.pool / progress.sources;
    let salt = round_salt();
    let place = (salt % progress.pool + number * stretch + scramble(salt ^ scramble(number)) % stretch) % progress.pool;
    let count = params.tickets - params.probe_tickets;
    var ticket = 0u;
    for (var stride = 1u << firstLeadingBit(count); stride > 0u; stride /= 2u) {
        ticket += select(0u, stride, pool_starts[min(ticket + stride, count)] <= place);
    }
    let pair = (place - pool_starts[ticket]) / pair_weight(tickets[params.probe_tickets + ticket].multiplier);
    let key = pair_of_ticket(params.probe_tickets + ticket, pair);
    let is_offered = is_new(key);
    trials[params.room + number] = Trial(key, FURTHEST, u32(is_offered));
    if is_offered {
        atomicMax(&bids[slot_of(key, salt)], bid_of(number, 0u));
    }
}
