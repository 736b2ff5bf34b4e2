use super::{sort_into, sort_keys};
use crate::types::{ContactKey, ContactKind};

fn scatter(i: u64) -> u64 {
    i.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[test]
fn the_sort_is_stable_however_the_keys_bunch() {
    let shapes: [&dyn Fn(u64) -> u64; 7] = [
        &scatter,
        &|i| scatter(i) >> 58,
        &|i| scatter(i) >> (i % 64),
        &|i| u64::from(i == 5) << 63,
        &|i| scatter(i) >> 17,
        &|i| scatter(i / 3) >> 30,
        &|i| scatter(i / 40) >> 44 << 20 | scatter(i) >> 60,
    ];
    for key in shapes {
        for len in [0, 1, 95, 96, 1 << 15, (1 << 15) + 1, 300_000] {
            let mut items: Vec<_> = (0..len).map(|i| [key(i), i]).collect();
            let mut sorted = vec![[0; 2]; items.len()];
            sort_into(&items.chunks(1000).collect::<Vec<_>>(), &mut sorted, 64, &|item: &[u64; 2]| item[0])
                .unwrap();
            items.sort_unstable();
            assert!(sorted == items, "{len} items");
        }
    }
}

#[test]
fn keys_are_sorted_however_they_bunch_in_rows() {
    let kinds = [ContactKind::VertexVertex, ContactKind::VertexFace, ContactKind::EdgeEdge];
    let mut random = fastrand::Rng::with_seed(1);
    // From one row to too many for buckets, and from one target to as many as a key can name.
    for (rows, targets) in [
        (1, 1 << 29),
        (7, 1 << 29),
        (5000, 1),
        (5000, 1000),
        (70_001, 1 << 20),
        (1 << 28, 1 << 20),
        (1 << 28, 1),
    ] {
        for (len, bunching) in [(0, 1), (40_000, 1), (300_001, 1), (300_001, 4), (300_001, 40)] {
            let mut draw = |count: u32| count - 1 - (random.f64().powi(bunching) * f64::from(count)) as u32;
            let mut keys: Vec<_> = (0..len)
                .map(|i| ContactKey::new(kinds[i % kinds.len()], draw(rows), draw(targets)))
                .collect();
            let (mut sorted, mut counts) = (keys.clone(), [0; 8]);
            kinds.iter().for_each(|&kind| counts[kind as usize] = rows);
            sort_keys(&keys.chunks(1000).collect::<Vec<_>>(), &mut sorted, counts, targets).unwrap();
            keys.sort_unstable();
            assert!(sorted == keys, "{len} keys in {rows} rows of {targets}, bunched by {bunching}");
        }
    }
}
