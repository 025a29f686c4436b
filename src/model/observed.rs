//! What training saw of a column, beyond what the schema says.

/// No prediction depends on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Observed {
    /// Whether a training row lacked a value.
    pub has_missing: bool,
    /// Whether the caller held it in single precision.
    pub is_single: bool,
    /// Whether a threshold of the tree lies among values that floats cannot tell apart.
    pub needs_doubles: bool,
}

impl Observed {
    /// A bit for each field, from the lowest up.
    pub(crate) fn to_bits(self) -> u8 {
        u8::from(self.has_missing) | u8::from(self.is_single) << 1 | u8::from(self.needs_doubles) << 2
    }

    pub(super) fn from_bits(bits: u8) -> Self {
        Self { has_missing: bits & 1 != 0, is_single: bits & 2 != 0, needs_doubles: bits & 4 != 0 }
    }
}
