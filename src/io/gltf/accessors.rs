//! Reads accessors, which may be strided, normalised or sparse.

use super::buffers::Buffers;
use super::schema::{Accessor, Root, item};
use crate::io::error::{Fault, filled};
use crate::io::scalar::{Kind, Scalar};
use crate::io::text;

pub(super) struct Accessors<'a> {
    pub root: &'a Root,
    pub buffers: Buffers<'a>,
}

/// Where an accessor or a sparse part of one lies.
struct Layout {
    view: usize,
    offset: usize,
    scalar: Scalar,
    count: usize,
}

impl Accessors<'_> {
    /// The elements of an accessor, which must have `N` components.
    pub fn read<const N: usize>(&mut self, index: usize) -> Result<Vec<[f64; N]>, Fault> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        self.elements(accessor).map_err(|fault| fault.within(format_args!("accessor {index}")))
    }

    fn elements<const N: usize>(&mut self, accessor: &Accessor) -> Result<Vec<[f64; N]>, Fault> {
        let wanted = match N {
            1 => "SCALAR",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        if accessor.kind != wanted {
            return Err(Fault::new(format!(
                "its type is {:?}, and must be {wanted}",
                text::excerpt(&accessor.kind)
            )));
        }
        let (scalar, count) = (scalar(accessor.component_type)?, accessor.count);
        let mut elements = match accessor.buffer_view {
            Some(view) => self.stored(Layout { view, offset: accessor.byte_offset, scalar, count })?,
            None => self.zeros(count)?,
        };
        if let Some(sparse) = &accessor.sparse {
            let [indices, values] =
                [(&sparse.indices, self::scalar(sparse.indices.component_type)?), (&sparse.values, scalar)]
                    .map(|(part, scalar)| Layout {
                        view: part.buffer_view,
                        offset: part.byte_offset,
                        scalar,
                        count: sparse.count,
                    });
            for ([index], value) in self.stored(indices)?.into_iter().zip(self.stored(values)?) {
                let element = elements.get_mut(index as usize);
                *element.ok_or_else(|| Fault::new(format!("the sparse index {index} is out of range")))? =
                    value;
            }
        }
        if accessor.normalized && scalar.kind != Kind::Float {
            let max = (u64::MAX >> (64 - 8 * scalar.size + usize::from(scalar.kind == Kind::Signed))) as f64;
            elements.as_flattened_mut().iter_mut().for_each(|value| *value = (*value / max).max(-1.0));
        }
        Ok(elements)
    }

    fn stored<const N: usize>(
        &mut self,
        Layout { view, offset, scalar, count }: Layout,
    ) -> Result<Vec<[f64; N]>, Fault> {
        let (number, view) = (view, item(&self.root.buffer_views, view, "buffer view")?);
        let size = N * scalar.size;
        let stride = view.byte_stride.filter(|&stride| stride > 0).unwrap_or(size);
        let needed =
            count.checked_sub(1).map_or(0, |others| others.saturating_mul(stride).saturating_add(size));
        if stride < size || needed.saturating_add(offset) > view.byte_length {
            return Err(Fault::new(format!("{count} elements do not fit in buffer view {number}")));
        }
        let found = self.buffers.get(view.buffer)?.len();
        if view.byte_offset.checked_add(view.byte_length).is_none_or(|end| end > found) {
            return Err(Fault::new(format!(
                "the buffer is cut short: view {number} goes beyond its {found} bytes"
            )));
        }
        let mut elements = self.zeros(count)?;
        let bytes = &self.buffers.get(view.buffer)?[view.byte_offset + offset..];
        for (element, bytes) in elements.iter_mut().zip(bytes.chunks(stride)) {
            *element =
                std::array::from_fn(|component| scalar.decode(&bytes[component * scalar.size..], false));
        }
        Ok(elements)
    }

    fn zeros<const N: usize>(&mut self, count: usize) -> Result<Vec<[f64; N]>, Fault> {
        self.buffers.spend(count.saturating_mul(size_of::<[f32; N]>()))?;
        Ok(filled([0.0; N], count)?)
    }
}

fn scalar(component_type: u32) -> Result<Scalar, Fault> {
    let (kind, size) = match component_type {
        5120 => (Kind::Signed, 1),
        5121 => (Kind::Unsigned, 1),
        5122 => (Kind::Signed, 2),
        5123 => (Kind::Unsigned, 2),
        5125 => (Kind::Unsigned, 4),
        5126 => (Kind::Float, 4),
        _ => return Err(Fault::new(format!("{component_type} is not a component type"))),
    };
    Ok(Scalar { kind, size })
}
