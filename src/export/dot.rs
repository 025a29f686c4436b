//! The Graphviz graph.

use std::fmt::Display;

use super::colours::{BarPart, bar, fill};
use super::drawing::{branch_text, label};
use super::output::{Output, joined, piece};
use super::view::{MISSING_NOTE, View};
use super::walk::{Edge, Step, Visit, walk};
use crate::Result;
use crate::memory::TryVec;

/// In points.
const BAR_WIDTH: usize = 80;
/// In bytes. Graphviz cannot lay out a line much longer.
const MAX_LINE: usize = 500;

pub(super) fn write(out: &mut Output, view: &View) -> Result<()> {
    let options = view.options;
    let font = quoted(options.fontname.unwrap_or("Helvetica"));
    writeln!(
        out,
        r#"digraph tree {{
  graph [ordering=out, fontname="{font}", fontsize=9, fontcolor=gray40, label="{}"{}];
  node [shape=box, style=filled, color=gray40, fontname="{font}", fontsize=12];
  edge [color=gray40, arrowsize=0.7, fontname="{font}", fontsize=11];"#,
        if view.tree.is_leaf(0) || view.model.observed(0).is_some() { "" } else { MISSING_NOTE },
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
        let (text, parts) = (label(view, node)?, bar(view.tree, node)?);
        let label = piece(|f| {
            if parts.is_empty() {
                write!(f, r#""{}""#, quoted(&text))
            } else {
                with_bar(&text, &parts).fmt(f)
            }
        });
        let colour =
            piece(|f| if options.filled { hex(fill(view, node)).fmt(f) } else { f.write_str("white") });
        writeln!(out, r#"  {node} [label={label}, fillcolor="{colour}"{style}];"#)?;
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

/// A label of Graphviz's HTML kind: the text above the bar.
fn with_bar(text: &str, parts: &[BarPart]) -> impl Display {
    const TABLE: &str = r#"table cellborder="0" cellspacing="0" cellpadding="0""#;
    piece(move |f| {
        write!(f, r#"<<{TABLE} border="0"><tr><td>{}</td></tr><tr><td height="14">"#, in_html(text))?;
        write!(f, r#"<{TABLE} fixedsize="true" width="{}" height="10"><tr>"#, BAR_WIDTH + 2)?;
        let (mut share, mut drawn) = (0.0, 0);
        for part in parts {
            share += part.share;
            let end = ((share * BAR_WIDTH as f64).round() as usize).min(BAR_WIDTH);
            if end > drawn {
                write!(f, r#"<td width="{}" height="8" bgcolor="{}"></td>"#, end - drawn, hex(part.colour))?;
                drawn = end;
            }
        }
        f.write_str("</tr></table></td></tr></table>>")
    })
}

fn hex([red, green, blue]: [u8; 3]) -> impl Display {
    piece(move |f| write!(f, "#{:06x}", u32::from_be_bytes([0, red, green, blue])))
}

/// The inside of a DOT string that shows `text` as typed.
fn quoted(text: &str) -> impl Display {
    // Graphviz refuses a run of over 16 KiB, so a long text is a sum of strings.
    let new_line = if text.len() > MAX_LINE { "\\n\" + \"" } else { "\\n" };
    lines(text, new_line, |byte| match byte {
        b'"' => Some("\\\""),
        b'\\' => Some("\\\\"),
        b'&' => Some("&amp;"),
        _ => None,
    })
}

/// The inside of an HTML cell that shows `text` as typed. Graphviz reads its backslash forms there too.
fn in_html(text: &str) -> impl Display {
    lines(text, "<br/>", |byte| match byte {
        b'\\' => Some("\\\\"),
        b'&' => Some("&amp;"),
        b'<' => Some("&lt;"),
        b'>' => Some("&gt;"),
        b']' => Some("&#93;"),
        _ => None,
    })
}

/// `text` with `new_line` between its lines, of which long ones are broken, and an `escape` for some ASCII characters.
fn lines(text: &str, new_line: &str, escape: impl Fn(u8) -> Option<&'static str>) -> impl Display {
    piece(move |f| {
        let (mut written, mut line_start) = (0, 0);
        for (at, byte) in text.bytes().enumerate() {
            if byte != b'\n' && at - line_start >= MAX_LINE && text.is_char_boundary(at) {
                write!(f, "{}{new_line}", &text[written..at])?;
                (written, line_start) = (at, at);
            }
            let Some(form) = (if byte == b'\n' { Some(new_line) } else { escape(byte) }) else { continue };
            f.write_str(&text[written..at])?;
            f.write_str(form)?;
            written = at + 1;
            line_start = if byte == b'\n' { written } else { line_start };
        }
        f.write_str(&text[written..])
    })
}
