//! One SQL expression, which SQLite, DuckDB and PostgreSQL read alike. `cases` lays out the tree, `predicates` words
//! its conditions, and `literals` its names, numbers and times.

mod cases;
mod literals;
mod predicates;

pub(super) use cases::write;
