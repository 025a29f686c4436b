//! Calls that explain a tree.
