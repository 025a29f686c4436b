//! The C API. Its comments become `include/cdtree.h`, whose opening rules (`preamble.h`) are the safety
//! contract of every function here.

#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

// The header lists the calls in this order, which blank lines keep from being sorted.
mod status;

mod handle;

mod mirror;

mod views;

mod frame;

mod sparse;

mod settings;

mod schema;

mod train;

mod predict;

mod inspect;

mod outputs;

mod store;

mod export;

mod explain;

mod csv;

mod arrow;

mod pointers;

#[cfg(windows)]
mod windows;

pub use self::{
    csv::*, explain::*, export::*, frame::*, handle::*, inspect::*, mirror::*, outputs::*, predict::*,
    schema::*, settings::*, sparse::*, status::*, store::*, train::*, views::*,
};

#[cfg(test)]
#[test]
fn the_committed_header_is_current() {
    let generated = include_str!(concat!(env!("OUT_DIR"), "/cdtree.h"));
    assert!(
        include_str!("../../include/cdtree.h") == generated,
        "include/cdtree.h is stale; run `make header`"
    );
}
