//! The one door to vector code and unchecked reads for routing rows. Every function that leads in is safe, whatever it
//! is given.
#![allow(unsafe_code)]

pub(super) mod hops;
pub(super) mod in_place;
pub(super) mod keyed;
pub(super) mod keys;
pub(super) mod sparse;
mod tables;
pub(super) mod walkers;
