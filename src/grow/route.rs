//! Turns a choice into a branch for each of the node's rows, and into the test that the tree keeps.

use super::criterion::set_bits;
use super::encode::{Coded, MAX_BINS, Role, Store};
use super::entry::{self, Entry};
use super::search::{Choice, Cut, List};
use super::{Builder, Node, threshold};
use crate::memory::TryVec;
use crate::{Result, Split, Test, Tree};

/// Thresholds that wait for their values, so that the reads from the caller's matrix miss the cache together.
const UNREAD_THRESHOLDS: usize = 64;

#[derive(Clone, Copy, Default)]
enum Neighbours {
    #[default]
    None,
    Values([f64; 2]),
    /// Rows of the table.
    Rows([u32; 2]),
}

struct Unread {
    node: usize,
    first_child: usize,
    column: usize,
    missing: usize,
    neighbours: Neighbours,
}

#[derive(Default)]
pub(super) struct Route {
    /// By row of the node.
    pub branches: Vec<u32>,
    /// The rows of each branch.
    pub sizes: Vec<usize>,
    /// Where the missing rows went, if there are any.
    missing: Option<usize>,
    /// For a threshold, what lies on either side of it.
    neighbours: Neighbours,
    /// For [`Cut::Multiway`] and [`Cut::Subsets`], each category or interval number that the node has, and its branch.
    groups: Vec<(f64, u32)>,
    operands: Vec<f64>,
    unread: Vec<Unread>,
}

impl Builder<'_> {
    pub(super) fn route(&self, node: &Node, choice: &Choice, route: &mut Route) -> Result<()> {
        let rows = node.census.rows;
        route.branches.scratch(rows)?;
        route.groups.clear();
        route.neighbours = match &self.features.columns[choice.column].store {
            Store::Codes(codes) => route.by_codes(codes, node.rows.live, choice)?,
            _ => {
                let value = |entry| self.features.value(node.rows.live[entry::row(entry)], choice.column);
                let role = &self.features.columns[choice.column].role;
                route.by_list(&self.list(node, choice.column), node.rows.live, role, value, choice)?
            }
        };
        let branches = &route.branches[..rows];
        route.sizes.clear();
        match choice.branch_count() {
            count @ 3.. => {
                route.sizes.try_resize(count, 0)?;
                branches.iter().for_each(|&branch| route.sizes[branch as usize] += 1);
                Ok(())
            }
            _ => {
                let right = branches.iter().sum::<u32>() as usize;
                route.sizes.try_extend([rows - right, right])
            }
        }
    }

    /// Gives `node` the split that `route` stands for, at the latest by [`finish_splits`](Self::finish_splits). Its
    /// children are the tree's next nodes. What training never saw takes the `heaviest` branch.
    pub(super) fn set_split(
        &self,
        tree: &mut Tree,
        node: usize,
        choice: &Choice,
        route: &mut Route,
        heaviest: usize,
    ) -> Result<()> {
        let (column, missing, first_child) =
            (choice.column, route.missing.unwrap_or(heaviest), tree.node_count());
        let Route { groups, operands, .. } = route;
        operands.clear();
        let test = match (choice.cut, &self.features.columns[choice.column].role) {
            (Cut::Before { .. }, _) => {
                route.unread.try_push(Unread {
                    node,
                    first_child,
                    column,
                    missing,
                    neighbours: route.neighbours,
                })?;
                return if route.unread.len() < UNREAD_THRESHOLDS {
                    Ok(())
                } else {
                    self.finish_splits(tree, route)
                };
            }
            (Cut::Present, _) => Test::Present,
            (Cut::Subsets, Role::Intervals(cuts)) => {
                Test::Threshold(cuts[groups[groups.partition_point(|group| group.1 == 0) - 1].0 as usize])
            }
            (Cut::Multiway, Role::Intervals(cuts)) => {
                for interval in groups.iter().map(|group| group.0 as usize) {
                    let lower = interval.checked_sub(1).map_or(f64::NEG_INFINITY, |below| cuts[below]);
                    operands.try_extend([lower, cuts.get(interval).map_or(f64::INFINITY, |&upper| upper)])?;
                }
                Test::Intervals(operands.as_chunks().0)
            }
            (Cut::Multiway, _) => {
                operands.try_extend(groups.iter().map(|group| group.0))?;
                Test::Categories(operands)
            }
            (Cut::Subsets, _) => {
                let side = |branch| groups.iter().filter(move |group| group.1 == branch).map(|group| group.0);
                operands.try_extend(side(0).chain(side(1)))?;
                let (left, right) = operands.split_at(side(0).count());
                Test::Subsets { left, right, unseen: heaviest }
            }
        };
        tree.set_split(node, Split { column, test, missing }, first_child)
    }

    pub(super) fn finish_splits(&self, tree: &mut Tree, route: &mut Route) -> Result<()> {
        for unread in &mut route.unread {
            if let Neighbours::Rows(rows) = unread.neighbours {
                unread.neighbours =
                    Neighbours::Values(rows.map(|row| self.features.value(row, unread.column)));
            }
        }
        for Unread { node, first_child, column, missing, neighbours } in route.unread.drain(..) {
            if let Neighbours::Values([lower, upper]) = neighbours {
                let test = Test::Threshold(threshold::between(
                    lower,
                    upper,
                    self.features.columns[column].precision,
                ));
                tree.set_split(node, Split { column, test, missing }, first_child)?;
            }
        }
        Ok(())
    }
}

/// The branch of the missing rows.
fn missing_branch(choice: &Choice) -> u32 {
    match choice.cut {
        Cut::Before { missing_left, .. } => u32::from(!missing_left),
        Cut::Multiway | Cut::Subsets => choice.branches[0],
        Cut::Present => 1,
    }
}

impl Route {
    fn by_codes(&mut self, column: &Coded, rows: &[u32], choice: &Choice) -> Result<Neighbours> {
        let mut seen_codes = 0u64;
        for (slot, &row) in self.branches.iter_mut().zip(rows) {
            *slot = column.codes[row as usize].into();
            seen_codes |= 1 << *slot;
        }
        let seen = set_bits(seen_codes).fold(0u64, |bins, code| bins | 1 << column.bin_of_code[code]);
        let mut branch_of_bin = [0; MAX_BINS];
        let mut neighbours = Neighbours::None;
        match choice.cut {
            Cut::Before { place, .. } => {
                branch_of_bin[place as usize..].fill(1);
                let lower = (seen & ((1 << place) - 1)).ilog2();
                neighbours = Neighbours::Values([lower, place].map(|bin| column.values[bin as usize - 1]));
            }
            Cut::Multiway | Cut::Subsets => {
                for (bin, &branch) in set_bits(seen).zip(&choice.branches).filter(|(bin, _)| *bin > 0) {
                    branch_of_bin[bin] = branch;
                    self.groups.try_push((column.values[bin - 1], branch))?;
                }
            }
            Cut::Present => {}
        }
        branch_of_bin[0] = missing_branch(choice);
        self.missing = (seen & 1 == 1).then_some(branch_of_bin[0] as usize);
        let mut branch_of_code = [0; 64];
        set_bits(seen_codes)
            .for_each(|code| branch_of_code[code] = branch_of_bin[usize::from(column.bin_of_code[code])]);
        self.branches[..rows.len()].iter_mut().for_each(|slot| *slot = branch_of_code[*slot as usize % 64]);
        Ok(neighbours)
    }

    fn by_list(
        &mut self,
        list: &List,
        rows: &[u32],
        role: &Role,
        value: impl Fn(Entry) -> f64,
        choice: &Choice,
    ) -> Result<Neighbours> {
        let branches = &mut self.branches[..list.entries.len()];
        let (missing, present) = list.entries.split_at(list.missing);
        let send = |branches: &mut [u32], entries: &[Entry], branch| {
            entries.iter().for_each(|&entry| branches[entry::row(entry)] = branch)
        };
        let mut neighbours = Neighbours::None;
        match choice.cut {
            Cut::Before { place, .. } => {
                let (left, right) = present.split_at(place as usize - missing.len());
                neighbours =
                    Neighbours::Rows([left[left.len() - 1], right[0]].map(|entry| rows[entry::row(entry)]));
                let (fewer, branch) = if left.len() < right.len() { (left, 0) } else { (right, 1) };
                branches.fill(1 - branch);
                send(branches, fewer, branch);
            }
            Cut::Multiway | Cut::Subsets => {
                for (run, &branch) in
                    entry::runs(present).zip(&choice.branches[usize::from(!missing.is_empty())..])
                {
                    send(branches, run, branch);
                    let value = value(run[0]) + 0.0;
                    let group = if let Role::Intervals(cuts) = role {
                        cuts.partition_point(|&cut| cut < value) as f64
                    } else {
                        value
                    };
                    self.groups.try_push((group, branch))?;
                }
            }
            Cut::Present => branches.fill(0),
        }
        send(branches, missing, missing_branch(choice));
        self.missing = (!missing.is_empty()).then_some(missing_branch(choice) as usize);
        Ok(neighbours)
    }
}
