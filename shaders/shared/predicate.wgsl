// Lets a kernel decide whether later dispatches run: see `src/gpu/runtime/predicates.rs`.
// The importing kernel declares `status` and `predicate`.

// The arguments of indirect dispatches. The depth of each is 0 until the predicate is set.
alias Predicate = array<array<u32, 3>, PREDICATE_SLOTS>;

// `bit` is that of the predicate which is bound.
fn set_predicate(bit: u32) {
    atomicOr(&status.predicates, bit);
    for (var slot = 0u; slot < PREDICATE_SLOTS; slot++) {
        predicate[slot][2] = 1u;
    }
}
