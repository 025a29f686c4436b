//! Where rows end in a tree.

use crate::workers::Workers;
use crate::{Matrix, Result, Split, Tree, memory};

/// Rows that walk down together, so that their cache misses overlap.
const BLOCK: usize = 64;
const ROWS_PER_TASK: usize = 16_384;

/// The node where each of `rows` ends.
pub(crate) fn ends(tree: &Tree, x: Matrix, rows: &[u32], workers: &Workers) -> Result<Vec<u32>> {
    let mut ends = memory::zeroed(rows.len())?;
    workers.map(rows.chunks(ROWS_PER_TASK).zip(ends.chunks_mut(ROWS_PER_TASK)), |(rows, ends)| {
        descend(x, rows, ends, |node| Some((tree.split(node)?, tree.children(node).start)));
        Ok(())
    })?;
    Ok(ends)
}

/// Moves each row from its place in `nodes` as far down as it goes. `fork` gives a node's split and first child.
pub(super) fn descend<'t>(
    x: Matrix,
    rows: &[u32],
    nodes: &mut [u32],
    fork: impl Fn(usize) -> Option<(Split<'t>, usize)>,
) {
    for (rows, nodes) in rows.chunks(BLOCK).zip(nodes.chunks_mut(BLOCK)) {
        let mut moving: [u8; BLOCK] = std::array::from_fn(|index| index as u8);
        let mut count = rows.len();
        while count > 0 {
            for place in 0..std::mem::take(&mut count) {
                let index = usize::from(moving[place]);
                if let Some((split, first_child)) = fork(nodes[index] as usize)
                    && let Some(branch) = split.branch(x.get(rows[index] as usize, split.column))
                {
                    nodes[index] = (first_child + branch) as u32;
                    moving[count] = index as u8;
                    count += 1;
                }
            }
        }
    }
}

/// Rows in lists, one for each node.
pub(super) struct RowsByNode {
    rows: Vec<u32>,
    starts: Vec<u32>,
}

impl RowsByNode {
    /// Puts each of `rows` in the list of the node where it ends.
    pub fn new(tree: &Tree, x: Matrix, rows: &[u32], workers: &Workers) -> Result<Self> {
        let ends = ends(tree, x, rows, workers)?;
        let mut starts = memory::zeroed::<u32>(tree.node_count() + 2)?;
        ends.iter().for_each(|&node| starts[node as usize + 2] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut sorted = memory::zeroed(rows.len())?;
        for (&row, &node) in rows.iter().zip(&ends) {
            let place = &mut starts[node as usize + 1];
            sorted[*place as usize] = row;
            *place += 1;
        }
        Ok(Self { rows: sorted, starts })
    }

    pub fn at(&self, node: usize) -> &[u32] {
        &self.rows[self.starts[node] as usize..self.starts[node + 1] as usize]
    }
}
