//! Searches a node of a sparse table. The work follows the columns in which the node has entries, and not the others.

use super::{ColumnScratch, Path, Search, Splitter};
use crate::error::Result;
use crate::kernels::entry;
use crate::kernels::scorer::Scorer;
use crate::kernels::stretches::{SparseList, SparseLists};
use crate::loss::monotonic::Constraint;
use crate::split::draw::Drawn;
use crate::table::columns::Scale;
use crate::table::node::NodeRows;

impl Splitter<'_> {
    /// False only if no column can split the node, which spares drawing them all. One side of a split has no zeros.
    pub(super) fn may_split_sparse(&self, node: &NodeRows) -> bool {
        let varies =
            |list: &SparseList| list.zeros > 0 || entry::first_run(list.entries) < list.entries.len();
        node.sparse_lists()
            .any(|list| list.entries.len() >= self.rules.limits.min_samples_leaf && varies(&list))
    }

    pub(super) fn search_sparse(
        &self,
        node: &NodeRows,
        path: Path,
        search: &Search,
        drawn: &Drawn,
        own: &mut ColumnScratch,
    ) -> Result<()> {
        let (directions, statistics) = (&self.rules.requirements.directions, &node.statistics);
        let is_ordered =
            |column: usize| self.is_all_ordered || matches!(self.columns.all[column].scale, Scale::Ordered);
        let direction_of = |column: usize| directions.get(column).copied().unwrap_or(0.0);
        let run = |lists: SparseLists,
                   ColumnScratch { candidates, sparse, nominal, .. }: &mut ColumnScratch| {
            for &direction in if directions.is_empty() { &[0.0][..] } else { &[0.0, 1.0, -1.0] } {
                let constraint =
                    Constraint::new(path.bounds, direction, statistics.mean, statistics.value_unit);
                let scorer = Scorer { constraint: constraint.as_ref(), ..search.ordered };
                let wanted =
                    |column| drawn.has(column) && direction_of(column) == direction && is_ordered(column);
                sparse.run(&scorer, lists, &wanted, candidates)?;
            }
            if self.is_all_ordered && directions.is_empty() {
                return Ok(());
            }
            for list in lists.filter(|list| drawn.has(list.column)) {
                self.workers.check()?;
                if !is_ordered(list.column) {
                    nominal.groups.read_sparse(search.nominal.scorer, &list)?;
                    search.nominal.add_candidates(list.column, nominal, candidates)?;
                } else if list.missing > 0 && direction_of(list.column) != 0.0 {
                    nominal.groups.read_sparse(search.nominal.scorer, &list)?;
                    search.nominal.add_missing_against_present(list.column, nominal, candidates)?;
                }
            }
            Ok(())
        };
        if !search.is_shared {
            return run(node.sparse_lists(), own);
        }
        let finished = self.workers.map(node.sparse_lists().shares(self.workers.threads()), |lists| {
            let mut scratch = self.spare_scratch.take();
            scratch.candidates.clear_like_in(&own.candidates, lists.map(|list| list.column))?;
            run(lists, &mut scratch).map(|()| scratch)
        })?;
        for scratch in finished {
            own.candidates.merge(&scratch.candidates)?;
            self.spare_scratch.give(scratch);
        }
        Ok(())
    }
}
