//! Turns a node's best split into a branch for each of its rows, and into the test that the tree keeps.

use super::splitter::{BestSplit, Path};
use super::threshold;
use crate::error::Result;
use crate::kernels::candidates::Cut;
use crate::kernels::codes::{Coded, MAX_BINS};
use crate::kernels::entry::{self, Entry};
use crate::kernels::lanes::set_bits;
use crate::kernels::lists::List;
use crate::memory::{self, TryVec};
use crate::table::columns::{Columns, Scale, Store};
use crate::table::node::NodeRows;
use crate::table::sparse;
use crate::tree::{Split, Test, Tree};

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

/// One thread's record of the split that it is making.
#[derive(Default)]
pub(crate) struct Brancher {
    /// Where the missing rows went, if there are any.
    missing: Option<usize>,
    /// For a threshold, what lies on either side of it.
    neighbours: Neighbours,
    /// For [`Cut::Multiway`] and [`Cut::Subsets`], each category or interval number that the node has, and its branch.
    groups: Vec<(f64, u32)>,
    /// An entry of each of those.
    members: Vec<Entry>,
    operands: Vec<f64>,
    unread: Vec<Unread>,
    /// Room for that of a sparse column.
    whole_list: Vec<Entry>,
}

impl Brancher {
    /// Writes the branch of each of the node's rows.
    pub fn assign(
        &mut self,
        columns: &Columns,
        node: &NodeRows,
        split: &BestSplit,
        branches: &mut [u32],
    ) -> Result<()> {
        self.groups.clear();
        self.neighbours = match &columns.all[split.column].store {
            Store::Codes(codes) => self.by_codes(codes, node.rows.live, split, branches)?,
            Store::Sparse => {
                let mut room = std::mem::take(&mut self.whole_list);
                let list = sparse::whole_list(&node.sparse_lists().of(split.column), &mut room)?;
                let neighbours = self.by_list(columns, (list, node.rows.live), split, branches)?;
                self.whole_list = room;
                neighbours
            }
            _ => {
                self.by_list(columns, (node.list_of(columns, split.column), node.rows.live), split, branches)?
            }
        };
        Ok(())
    }

    /// As [`assign`](Self::assign), for a split that was chosen on other rows. Returns it in this node's terms, unless
    /// it leaves a row without a branch or a branch without a value.
    pub fn assign_like(
        &mut self,
        columns: &Columns,
        node: &NodeRows,
        path: Path,
        split: Split,
        branches: &mut [u32],
    ) -> Result<Option<BestSplit>> {
        let (mut lower, mut upper, column) = (f64::NEG_INFINITY, f64::INFINITY, split.column);
        self.groups.clear();
        self.missing = None;
        for (slot, &row) in branches.iter_mut().zip(&*node.rows.live) {
            let value = columns.value(row, column) + 0.0;
            let Some(branch) = split.branch(value) else { return Ok(None) };
            *slot = branch as u32;
            if value.is_nan() {
                self.missing = Some(branch);
            } else if let Test::Threshold(_) | Test::Present = split.test {
                lower = lower.max(if branch == 0 { value } else { f64::NEG_INFINITY });
                upper = upper.min(if branch == 0 { f64::INFINITY } else { value });
            } else if let Err(place) = self.groups.binary_search_by(|group| group.0.total_cmp(&value)) {
                self.groups.try_reserve(1)?;
                self.groups.insert(place, (value, *slot));
            }
        }
        self.neighbours = Neighbours::Values([lower, upper]);
        let has_branch = |branch| self.groups.iter().any(|group| group.1 == branch);
        let cut = match split.test {
            Test::Threshold(_) if lower.is_finite() && upper.is_finite() => {
                Cut::Before { place: 0, missing_left: split.missing == 0 }
            }
            Test::Present if lower.is_finite() && self.missing.is_some() => Cut::Present,
            Test::Subsets { .. } if has_branch(0) && has_branch(1) => Cut::Subsets,
            Test::Categories(codes) if codes.len() == self.groups.len() => Cut::Multiway,
            _ => return Ok(None),
        };
        let branches = memory::collect(self.groups.iter().map(|group| group.1))?;
        Ok(Some(BestSplit { column, cut, gain: 0.0, branches, is_charged: path.is_charged }))
    }

    /// Gives `node` the split that was last assigned, at the latest by [`finish_splits`](Self::finish_splits). Its
    /// children are the tree's next nodes. What training never saw takes the `heaviest` branch.
    pub fn set_split(
        &mut self,
        columns: &Columns,
        tree: &mut Tree,
        node: usize,
        split: &BestSplit,
        heaviest: usize,
    ) -> Result<()> {
        let (column, missing, first_child) =
            (split.column, self.missing.unwrap_or(heaviest), tree.node_count());
        let Self { groups, operands, .. } = self;
        operands.clear();
        let test = match (split.cut, &columns.all[split.column].scale) {
            (Cut::Before { .. }, _) => {
                self.unread.try_push(Unread {
                    node,
                    first_child,
                    column,
                    missing,
                    neighbours: self.neighbours,
                })?;
                return if self.unread.len() < UNREAD_THRESHOLDS {
                    Ok(())
                } else {
                    self.finish_splits(columns, tree)
                };
            }
            (Cut::Present, _) => Test::Present,
            (Cut::Subsets, Scale::Intervals(cuts)) => {
                Test::Threshold(cuts[groups[groups.partition_point(|group| group.1 == 0) - 1].0 as usize])
            }
            (Cut::Multiway, Scale::Intervals(cuts)) => {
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

    pub fn finish_splits(&mut self, columns: &Columns, tree: &mut Tree) -> Result<()> {
        for unread in &mut self.unread {
            if let Neighbours::Rows(rows) = unread.neighbours {
                unread.neighbours = Neighbours::Values(rows.map(|row| columns.value(row, unread.column)));
            }
        }
        for Unread { node, first_child, column, missing, neighbours } in self.unread.drain(..) {
            if let Neighbours::Values(values) = neighbours {
                let test = Test::Threshold(threshold::in_column(columns, column, values)?);
                tree.set_split(node, Split { column, test, missing }, first_child)?;
            }
        }
        Ok(())
    }

    fn by_codes(
        &mut self,
        column: &Coded,
        rows: &[u32],
        split: &BestSplit,
        branches: &mut [u32],
    ) -> Result<Neighbours> {
        let mut seen_codes = 0u64;
        for (slot, &row) in branches.iter_mut().zip(rows) {
            *slot = column.codes[row as usize].into();
            seen_codes |= 1 << *slot;
        }
        let seen = set_bits(seen_codes).fold(0u64, |bins, code| bins | 1 << column.bin_of(code as u8));
        let mut branch_of_bin = [0; MAX_BINS];
        let mut neighbours = Neighbours::None;
        match split.cut {
            Cut::Before { place, .. } => {
                branch_of_bin[place as usize..].fill(1);
                let lower = (seen & ((1 << place) - 1)).ilog2();
                neighbours = Neighbours::Values([lower, place].map(|bin| column.values()[bin as usize - 1]));
            }
            Cut::Multiway | Cut::Subsets => {
                for (bin, &branch) in set_bits(seen).zip(&split.branches).filter(|(bin, _)| *bin > 0) {
                    branch_of_bin[bin] = branch;
                    self.groups.try_push((column.values()[bin - 1], branch))?;
                }
            }
            Cut::Present => {}
        }
        branch_of_bin[0] = missing_branch(split);
        self.missing = (seen & 1 == 1).then_some(branch_of_bin[0] as usize);
        let mut branch_of_code = [0; 64];
        set_bits(seen_codes).for_each(|code| branch_of_code[code] = branch_of_bin[column.bin_of(code as u8)]);
        branches.iter_mut().for_each(|slot| *slot = branch_of_code[*slot as usize % 64]);
        Ok(neighbours)
    }

    fn by_list(
        &mut self,
        columns: &Columns,
        (list, rows): (List, &[u32]),
        split: &BestSplit,
        branches: &mut [u32],
    ) -> Result<Neighbours> {
        let scale = &columns.all[split.column].scale;
        let (missing, present) = list.entries.split_at(list.missing);
        let send = |branches: &mut [u32], entries: &[Entry], branch| {
            entries.iter().for_each(|&entry| branches[entry::row(entry)] = branch)
        };
        let mut neighbours = Neighbours::None;
        match split.cut {
            Cut::Before { place, .. } => {
                let (left, right) = present.split_at(place as usize - missing.len());
                neighbours =
                    Neighbours::Rows([left[left.len() - 1], right[0]].map(|entry| rows[entry::row(entry)]));
                let (fewer, branch) = if left.len() < right.len() { (left, 0) } else { (right, 1) };
                branches.fill(1 - branch);
                send(branches, fewer, branch);
            }
            Cut::Multiway | Cut::Subsets => {
                let by_run = &split.branches[usize::from(!missing.is_empty())..];
                // One flat pass has no branch to guess, and the reads of the values then miss the cache together.
                let (members, mut runs) = (self.members.scratch(by_run.len())?, 0);
                for &entry in present {
                    runs += usize::from(entry::starts_run(entry));
                    (branches[entry::row(entry)], members[runs - 1]) = (by_run[runs - 1], entry);
                }
                self.groups.try_extend(members.iter().zip(by_run).map(|(&entry, &branch)| {
                    (columns.value(rows[entry::row(entry)], split.column) + 0.0, branch)
                }))?;
                if let Scale::Intervals(cuts) = scale {
                    self.groups
                        .iter_mut()
                        .for_each(|(value, _)| *value = cuts.partition_point(|cut| cut < value) as f64);
                }
            }
            Cut::Present => branches.fill(0),
        }
        send(branches, missing, missing_branch(split));
        self.missing = (!missing.is_empty()).then_some(missing_branch(split) as usize);
        Ok(neighbours)
    }
}

/// The branch of the missing rows.
fn missing_branch(split: &BestSplit) -> u32 {
    match split.cut {
        Cut::Before { missing_left, .. } => u32::from(!missing_left),
        Cut::Multiway | Cut::Subsets => split.branches[0],
        Cut::Present => 1,
    }
}
