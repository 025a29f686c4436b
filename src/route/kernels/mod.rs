//! The one door to vector code and unchecked reads for routing rows. Every function that leads in is safe, whatever it
//! is given.
#![allow(unsafe_code)]

pub(super) mod block;
pub(super) mod fans;
pub(super) mod hops;
pub(super) mod keyed;
pub(super) mod sparse;
pub(super) mod walkers;
