//! The Graphviz graph.

use std::fmt::Display;

use super::drawing::{branch_text, fill, label};
use super::output::{Output, joined, piece};
use super::view::{MISSING_NOTE, View};
use super::walk::{Edge, Step, Visit, walk};
use crate::Result;
use crate::memory::TryVec;

pub(super) fn write(out: &mut Output, view: &View) -> Result<()> {
    let options = view.options;
    let font = quoted(options.fontname.unwrap_or("Helvetica"));
    writeln!(
        out,
        r#"digraph tree {{
  graph [ordering=out, fontname="{font}", fontsize=9, fontcolor=gray40, label="{}"{}];
  node [shape=box, style=filled, color=gray40, fontname="{font}", fontsize=12];
  edge [color=gray40, arrowsize=0.7, fontname="{font}", fontsize=11];"#,
        if view.tree.is_leaf(0) { "" } else { MISSING_NOTE },
        if options.rotate { ", rankdir=LR" } else { "" }
    )?;
    let mut ends = Vec::new();
    walk(view.tree, 0, options.max_depth, |step| {
        let Step::Enter(Visit { node, edge, split, .. }) = step else { return Ok(()) };
        if split.is_none() && options.leaves_parallel {
            ends.try_push(node)?;
        }
        let is_leaf = view.tree.is_leaf(node);
        let style = match (options.rounded.unwrap_or(is_leaf), split.is_none() && !is_leaf) {
            (false, false) => "",
            (true, false) => r#", style="filled,rounded""#,
            (false, true) => r#", style="filled,dashed""#,
            (true, true) => r#", style="filled,rounded,dashed""#,
        };
        let ([red, green, blue], label) = (fill(view, node), label(view, node)?);
        let label = quoted(&label);
        let colour = piece(|f| {
            if options.filled { write!(f, "#{red:02x}{green:02x}{blue:02x}") } else { f.write_str("white") }
        });
        writeln!(out, r#"  {node} [label="{label}", fillcolor="{colour}"{style}];"#)?;
        let Some(Edge { parent, split, branch }) = edge else { return Ok(()) };
        writeln!(
            out,
            r#"  {parent} -> {node} [label=" {} "];"#,
            quoted(&branch_text(view, parent, split, branch)?)
        )
    })?;
    if options.leaves_parallel {
        writeln!(out, "  {{rank=same; {}}}", joined(ends.iter(), "; "))?;
    }
    writeln!(out, "}}")
}

/// The inside of a DOT string that shows `text` as typed.
fn quoted(text: &str) -> impl Display {
    // Graphviz refuses a run of over 16 KiB, and cannot lay out a line much longer than this.
    const MAX_LINE: usize = 500;
    piece(move |f| {
        let mut line_len = 0;
        for (index, character) in text.chars().enumerate() {
            if index > 0 && index % MAX_LINE == 0 {
                f.write_str("\" + \"")?;
            }
            line_len = if character == '\n' { 0 } else { line_len + 1 };
            if line_len > MAX_LINE {
                f.write_str("\\n")?;
                line_len = 1;
            }
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                '\n' => f.write_str("\\n")?,
                '&' => f.write_str("&amp;")?,
                _ => character.fmt(f)?,
            }
        }
        Ok(())
    })
}
