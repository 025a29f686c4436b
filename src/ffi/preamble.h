/* cdtree: decision trees for C. Generated from src/ffi by `make header`; do not edit.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * These rules hold for every call:
 *
 * - Errors. A call that can fail returns a cdtree_status, and cdtree_last_error() then names the cause. A failed
 *   call leaves its handle as it was, and its outputs unspecified. Nothing prints, exits or unwinds.
 * - Pointers. NULL is an error, unless the call says otherwise or the array's length is 0. Any other pointer
 *   must be valid for the stated length. Inputs are never written to, nor kept after the call, except that a
 *   cdtree_frame borrows its cells. An output must not overlap an input.
 * - Ownership. What a call returns through `T **` is yours, to free with the call that it names; after a failure
 *   it is NULL. A pointer to const in a result is borrowed from the handle, until that is changed or freed.
 * - Structs. A struct that starts with `size` may gain fields at its end: zero it, set `size` to its sizeof, and fill
 *   in what you need. Every other struct keeps its layout for good.
 * - Threads. Any number of threads may use a handle at once through `const` pointers. A call that takes it
 *   without `const` needs it alone. Worker threads end before the call that started them returns.
 * - Text is UTF-8, and ends in NUL unless it is a cdtree_text. Paths are whatever the system takes; on Windows,
 *   UTF-8 or the system's code page.
 * - Cells. NaN is a missing value, and an infinity is an error. In a matrix, a category is a whole number, its
 *   code, and a time is in seconds.
 */
