//! The Graphviz graph.

use std::fmt::Display;

use super::drawing::{branch_text, fill, label};
use super::output::{Output, piece};
use super::view::{MISSING_NOTE, View};
use super::walk::{Edge, Step, Visit, walk};
use crate::Result;

pub(super) fn write(out: &mut Output, view: &View) -> Result<()> {
    writeln!(
        out,
        r#"digraph tree {{
  graph [ordering=out, fontname=Helvetica, fontsize=9, fontcolor=gray40, label="{}"];
  node [shape=box, style=filled, color=gray40, fontname=Helvetica, fontsize=12];
  edge [color=gray40, arrowsize=0.7, fontname=Helvetica, fontsize=11];"#,
        if view.tree.is_leaf(0) { "" } else { MISSING_NOTE }
    )?;
    walk(view.tree, 0, view.options.max_depth, |step| {
        let Step::Enter(Visit { node, edge, split, .. }) = step else { return Ok(()) };
        let style = match split {
            Some(_) => "",
            None if view.tree.is_leaf(node) => r#", style="filled,rounded""#,
            None => r#", style="filled,dashed""#,
        };
        let ([red, green, blue], label) = (fill(view, node), label(view, node)?);
        let label = quoted(&label);
        writeln!(
            out,
            r##"  {node} [label="{label}", fillcolor="#{red:02x}{green:02x}{blue:02x}"{style}];"##
        )?;
        let Some(Edge { parent, split, branch }) = edge else { return Ok(()) };
        writeln!(
            out,
            r#"  {parent} -> {node} [label=" {} "];"#,
            quoted(&branch_text(view, parent, split, branch)?)
        )
    })?;
    writeln!(out, "}}")
}

/// The inside of a DOT string that shows `text` as typed.
fn quoted(text: &str) -> impl Display {
    // Graphviz refuses a run of over 16 KiB, and cannot lay out a line much longer than this.
    const MAX_LINE: usize = 500;
    piece(move |f| {
        for (index, character) in text.chars().enumerate() {
            if index > 0 && index % MAX_LINE == 0 {
                f.write_str("\\n\" + \"")?;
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
