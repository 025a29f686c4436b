//! A C99 function of nested `if`s.

use std::fmt::Display;

use super::names::Name;
use super::output::{Output, escaped, is_unprintable, joined, piece};
use super::statistics::Statistics;
use super::view::View;
use super::walk::{Edge, Step, Visit, walk};
use crate::error::ensure;
use crate::memory::{self, TryVec};
use crate::{ColumnKind, Result, Split, Test};

/// A deeper subtree is reached by `goto`, since compilers limit nesting and indentation would grow as a square.
const MAX_NESTING: usize = 16;
const CODES_PER_LINE: usize = 6;
const RESERVED: &str = "auto break case char const continue default do double else enum extern float for goto if \
    inline int long register restrict return short signed sizeof static struct switch typedef union unsigned void \
    volatile while _Bool _Complex _Imaginary int32_t main";

pub(super) fn write(out: &mut Output, view: &View) -> Result<()> {
    let name = view.options.function_name.unwrap_or("predict");
    ensure!(
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !RESERVED.split(' ').any(|word| word == name),
        Parameter,
        "function_name is \"{name:.100}\"; it must be a C identifier that is not reserved"
    );
    write_legend(out, view)?;
    let (include, result) =
        if view.model.is_classifier() { ("#include <stdint.h>\n\n", "int32_t") } else { ("", "double") };
    writeln!(out, "\n{include}{result} {name}(const double *x);\n\n{result} {name}(const double *x) {{")?;
    if view.tree.is_leaf(0) {
        writeln!(out, "    (void)x;")?;
    }
    let mut roots = memory::filled(1, 0)?;
    while let Some(root) = roots.pop() {
        if root > 0 {
            writeln!(out, "node_{root}:")?;
        }
        walk(view.tree, root, Some(MAX_NESTING), |step| match step {
            Step::Enter(visit) => {
                open_branch(out, view, visit)?;
                if visit.split.is_none() && !view.tree.is_leaf(visit.node) {
                    roots.try_push(visit.node)?;
                    writeln!(out, "{}goto node_{};", indent(visit.depth + 1), visit.node)?;
                }
                Ok(())
            }
            Step::Leave(visit) => close_branch(out, view, visit),
        })?;
    }
    writeln!(out, "}}")
}

fn write_legend(out: &mut Output, view: &View) -> Result<()> {
    writeln!(out, "// A decision tree, exported by cdtree. It predicts{}.", remark(" ", view.target()))?;
    writeln!(
        out,
        "// Pass NaN for a missing value, and compile without -ffast-math, which ignores NaN.\n//"
    )?;
    for (index, column) in view.model.schema().columns.iter().enumerate() {
        let kind = match column.kind {
            ColumnKind::Numeric => "a number",
            ColumnKind::Categorical => "a category code",
            ColumnKind::Ordered => "the code of a level, from 0 for the lowest",
            ColumnKind::DateTime => "a date and time in no zone, as seconds since 1970-01-01 00:00",
            ColumnKind::Instant => "a time, as seconds since 1970-01-01 00:00 UTC",
            ColumnKind::TimeOfDay => "a time of day, as seconds since midnight",
            ColumnKind::Duration => "a duration, in seconds",
            ColumnKind::Identifier => "an identifier, and unused: pass any value",
        };
        writeln!(out, "// x[{index}]{} is {kind}", remark(" ", view.column(index)))?;
        for (code, category) in column.categories.iter().enumerate() {
            writeln!(out, "//     {code}{}", remark(" = ", Name::Given(category)))?;
        }
    }
    if view.model.is_classifier() {
        writeln!(out, "//\n// The labels:")?;
    }
    for (class, label) in view.model.classes().iter().enumerate() {
        writeln!(out, "//     {label}{}", remark(" = ", view.class(class)))?;
    }
    Ok(())
}

fn open_branch(out: &mut Output, view: &View, visit: Visit) -> Result<()> {
    let Some(Edge { split, branch, .. }) = visit.edge else { return Ok(()) };
    let indent = indent(visit.depth);
    if branch == 1 && !is_multiway(split) {
        return writeln!(out, "{indent}}} else {{");
    }
    let column = remark(" // ", view.column(split.column));
    writeln!(out, "{indent}if ({}) {{{column}", condition(split, branch, visit.depth))
}

/// The branches of a multiway split are `if`s in a row, and a row that takes none gets the node's own prediction.
fn close_branch(out: &mut Output, view: &View, Visit { node, depth, edge, split }: Visit) -> Result<()> {
    if view.tree.is_leaf(node) || split.is_some_and(is_multiway) {
        let (indent, prediction) = (indent(depth + 1), view.model.node_prediction(node));
        match view.predicted_class(node) {
            Some(class) => {
                let (name, statistics) = (remark(" ", view.class(class)), Statistics::new(view, node)?);
                writeln!(out, "{indent}return {prediction}; //{name} {}", statistics.line())?
            }
            None => writeln!(out, "{indent}return {prediction:?};")?,
        }
    }
    match edge {
        Some(edge) if edge.branch == 1 || is_multiway(edge.split) => writeln!(out, "{}}}", indent(depth)),
        _ => Ok(()),
    }
}

fn is_multiway(split: Split) -> bool {
    matches!(split.test, Test::Intervals(_) | Test::Categories(_))
}

/// True for the rows that take `branch`. Every comparison but `!=` is false for NaN.
fn condition(split: Split, branch: usize, depth: usize) -> impl Display {
    let x = Name::Column(split.column);
    let any_of = move |codes: &'_ [f64], missing: bool, f: &mut std::fmt::Formatter| {
        for (line, codes) in codes.chunks(CODES_PER_LINE).enumerate() {
            if line > 0 {
                write!(f, " ||\n{}", indent(depth + 1))?;
            }
            joined(codes.iter().map(|code| piece(move |f| write!(f, "{x} == {code}"))), " || ").fmt(f)?;
        }
        if missing { write!(f, " || {x} != {x}") } else { Ok(()) }
    };
    let missing = branch == split.missing;
    let at_most = move |upper: f64| {
        piece(move |f| if missing { write!(f, "!({x} > {upper:?})") } else { write!(f, "{x} <= {upper:?}") })
    };
    let above = move |lower: f64| {
        piece(move |f| if missing { write!(f, "!({x} <= {lower:?})") } else { write!(f, "{x} > {lower:?}") })
    };
    piece(move |f| match split.test {
        Test::Threshold(threshold) => at_most(threshold).fmt(f),
        Test::Present => write!(f, "{x} == {x}"),
        Test::Intervals(intervals) => match intervals[branch] {
            [f64::NEG_INFINITY, upper] => at_most(upper).fmt(f),
            [lower, f64::INFINITY] => above(lower).fmt(f),
            [lower, upper] => write!(f, "{} && {}", above(lower), at_most(upper)),
        },
        Test::Categories(codes) => any_of(&codes[branch..=branch], missing, f),
        Test::Subsets { left, unseen: 1, .. } => any_of(left, missing, f),
        Test::Subsets { right, .. } => write!(f, "!({})", piece(|f| any_of(right, !missing, f))),
    })
}

/// A given name for a `//` comment, or nothing. The closing quote keeps a last backslash from joining two lines.
fn remark(lead: &str, name: Name) -> impl Display {
    piece(move |f| match name {
        Name::Given(text) => write!(f, "{lead}\"{}\"", escaped(text, is_unprintable)),
        Name::Column(_) | Name::Code(_) => Ok(()),
    })
}

fn indent(depth: usize) -> impl Display {
    piece(move |f| (0..depth).try_for_each(|_| f.write_str("    ")))
}
