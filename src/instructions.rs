//! The vector instructions that this process uses.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The best that the processor has, unless `CDTREE_INSTRUCTION_SET` names a lesser one.
pub(crate) fn best() -> Level {
    static BEST: LazyLock<Level> = LazyLock::new(|| {
        let all = Level::new();
        let named = match std::env::var("CDTREE_INSTRUCTION_SET").unwrap_or_default().as_str() {
            #[cfg(target_arch = "x86_64")]
            "avx2" => all.as_avx2().map(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            "sse2" => all.as_sse2().map(Level::Sse2),
            _ => None,
        };
        named.unwrap_or(all)
    });
    *BEST
}
