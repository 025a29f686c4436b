//! The best split of one node. The [`splitter`] asks each drawn column for its best split, by a [`threshold`], by two
//! [`subsets`] or [`multiway`], and picks among them by gain or by [`gain_ratio`]. Quantile losses and random
//! splits go by [`orders`].

pub(crate) mod branches;
mod chance;
mod draw;
mod gain_ratio;
mod groups;
mod key_order;
pub(crate) mod limits;
mod multiway;
mod nominal;
mod orders;
mod quantiles;
pub(crate) mod rules;
pub(crate) mod splitter;
mod subsets;
pub(crate) mod threshold;
