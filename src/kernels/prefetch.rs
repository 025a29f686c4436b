//! Asks for memory before it is needed.

/// Asks for the `count` cells from `start` on, which need not exist, so that they come during other work.
#[inline(always)]
pub(crate) fn prefetch<T>(start: *const T, count: usize) {
    const LINE: usize = 64;
    for _line in (0..count * size_of::<T>()).step_by(LINE).map(|byte| start.cast::<i8>().wrapping_add(byte)) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has the instruction, and it never faults.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_line);
        }
    }
}
