//! Random numbers that depend on a seed and an index alone, so that threads can draw them in any order.

/// The `index`th number of the SplitMix64 sequence that starts from `seed`.
#[inline]
pub(crate) fn mix(seed: u64, index: u64) -> u64 {
    let state = seed.wrapping_add((index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ state >> 31
}
