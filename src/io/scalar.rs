//! Numbers as binary files hold them.

use super::error::Fault;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Of 4 or 8 bytes.
    Float,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy)]
pub(super) struct Scalar {
    pub kind: Kind,
    pub size: usize,
}

impl Scalar {
    /// Reads the first `size` bytes.
    pub fn decode(self, bytes: &[u8], big_endian: bool) -> f64 {
        let bits = self.bits(bytes, big_endian);
        match (self.kind, self.size) {
            (Kind::Float, 4) => f32::from_bits(bits as u32).into(),
            (Kind::Float, _) => f64::from_bits(bits),
            (Kind::Signed, _) => bits as i64 as f64,
            (Kind::Unsigned, _) => bits as f64,
        }
    }

    /// The same without conversion, but for extending the sign.
    pub fn bits(self, bytes: &[u8], big_endian: bool) -> u64 {
        let bytes = &bytes[..self.size];
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = if big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
        let unused = 64 - 8 * self.size;
        if self.kind == Kind::Signed { ((bits << unused) as i64 >> unused) as u64 } else { bits }
    }
}

/// Rounds to `f32`, unless that would make a finite number infinite.
pub(super) fn narrow(value: f64, name: &str) -> Result<f32, Fault> {
    if value.is_finite() && (value as f32).is_infinite() {
        return Err(Fault::new(format!("{name} is {value:e}, beyond the range of f32")));
    }
    Ok(value as f32)
}
