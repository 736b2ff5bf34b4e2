//! Finds each contact of one result in an earlier one.

use rayon::prelude::*;

use super::result::Contacts;
use crate::bodies::COPY_BLOCK;
use crate::types::ContactKey;

type Name = (ContactKey, [i32; 3]);

impl Contacts {
    /// For each contact, the index of the one with the same [id](crate::Contact::id) in an `earlier` result of the
    /// same scene, or `None` if that lacks it. Carrying a friction history from step to step is then one gather.
    ///
    /// If both are [surface contacts](crate::ContactQuery::surface), a new one takes the index of one that has ended
    /// on a neighbouring feature.
    ///
    /// Bodies may have been added, edited and removed in between, and either result may be unordered.
    ///
    /// ```
    /// use tangency::{ContactQuery, Engine, Particles};
    ///
    /// let (mut scene, query) = (Engine::cpu().scene(), ContactQuery::new());
    /// let row = |gap: f32| [[-gap, 0.0, 0.0], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0]];
    /// let grains = scene.add(Particles::new(&row(1.0)).radius(0.6))?;
    /// let (earlier, springs) = (scene.contacts(&query)?, vec![0.25]);
    ///
    /// scene.set_positions(grains, &row(0.0))?;
    /// let indices = scene.contacts(&query)?.indices_in(&earlier);
    /// let springs: Vec<f32> = indices.iter().map(|index| index.map_or(0.0, |index| springs[index])).collect();
    /// assert_eq!(springs, [0.0, 0.25]);
    /// # Ok::<(), tangency::Error>(())
    /// ```
    #[doc(alias("friction", "warm_start", "history", "previous"))]
    pub fn indices_in(&self, earlier: &Self) -> Vec<Option<usize>> {
        let (order, is_numbered_alike) = (earlier.order(), self.numbering.is(&earlier.numbering));
        let index_of = |rank: usize| order.as_ref().map_or(rank, |order| order[rank]);
        let name_then = |index: usize| {
            let (key, shift) = self.found.name(index);
            let then = |side: usize, number| {
                Some(earlier.numbering.find(&self.numbering, key.kind().features()[side], number)?.1)
            };
            let key = if is_numbered_alike {
                key
            } else {
                ContactKey::of(key.kind(), then(0, key.a())?, then(1, key.b())?)
            };
            Some((key, shift))
        };
        let mut indices = vec![None; self.len()];
        indices.par_chunks_mut(COPY_BLOCK).enumerate().for_each(|(block, indices)| {
            let mut cursor =
                Cursor { names: |rank| earlier.found.name(index_of(rank)), len: earlier.len(), rank: 0 };
            for (found, index) in indices.iter_mut().zip(block * COPY_BLOCK..) {
                *found = name_then(index).and_then(|name| cursor.seek(name)).map(index_of);
            }
        });
        if self.is_surface && earlier.is_surface {
            self.follow_slides(earlier, &mut indices);
        }
        indices
    }

    /// The indices in the order of their names, unless that is their own.
    fn order(&self) -> Option<Vec<usize>> {
        let follows = |index| self.found.name(index - 1) < self.found.name(index);
        if (1..self.len()).into_par_iter().with_min_len(COPY_BLOCK).all(follows) {
            return None;
        }
        let mut order: Vec<_> = (0..self.len()).collect();
        order.par_sort_unstable_by_key(|&index| self.found.name(index));
        Some(order)
    }
}

/// Searches sorted names, and is quickest for the one after the last that it found.
struct Cursor<F> {
    names: F,
    len: usize,
    rank: usize,
}

impl<F: Fn(usize) -> Name> Cursor<F> {
    fn seek(&mut self, name: Name) -> Option<usize> {
        const NEARBY: usize = 8;
        let is_before = |rank: usize| rank < self.len && (self.names)(rank) < name;
        if is_before(self.rank + NEARBY) || self.rank > 0 && !is_before(self.rank - 1) {
            let (mut low, mut high) = (0, self.len);
            while low < high {
                let middle = low.midpoint(high);
                (low, high) = if is_before(middle) { (middle + 1, high) } else { (low, middle) };
            }
            self.rank = low;
        }
        while is_before(self.rank) {
            self.rank += 1;
        }
        (self.rank < self.len && (self.names)(self.rank) == name).then_some(self.rank)
    }
}
