//! A C99 function of nested `if`s.

use std::fmt::Display;

use hashbrown::HashMap;

use super::names::Name;
use super::output::{Output, escaped, is_unprintable, joined, piece, to_string};
use super::statistics;
use super::view::View;
use super::walk::{Edge, Step, Visit, walk};
use crate::data::float_at_most;
use crate::error::ensure;
use crate::memory::{self, TryVec};
use crate::{ColumnKind, Error, Result, Split, Test};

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
    let (real, has_probabilities) =
        (Real { is_float: view.options.single_precision }, view.options.probabilities);
    if has_probabilities {
        view.model.require_task(true)?;
        view.model.require_one_output("C with probabilities")?;
    }
    if real.is_float {
        check_floats(view)?;
    }
    write_legend(out, view)?;
    let (include, result) =
        if view.model.is_classifier() { ("#include <stdint.h>\n\n", "int32_t") } else { ("", real.name()) };
    let array =
        piece(|f| if has_probabilities { write!(f, ", {} *probabilities", real.name()) } else { Ok(()) });
    let outputs = view.model.output_count();
    let signature = piece(|f| {
        let [before, after] = if outputs > 1 { ["const ", " *"] } else { ["", " "] };
        write!(f, "{before}{result}{after}{name}(const {} *x{array})", real.name())
    });
    writeln!(out, "\n{include}{signature};\n")?;
    let rows = match outputs {
        2.. => write_outputs(out, view, name, (result, real))?,
        _ if has_probabilities => write_probabilities(out, view, name, real)?,
        _ => Vec::new(),
    };
    let answer = |out: &mut Output, node: usize| match (view.model.node_prediction(node), rows.get(node)) {
        (_, Some(row)) if outputs > 1 => write!(out, "{name}_outputs[{row}]"),
        (label, Some(row)) => write!(out, "{name}_answer({label}, {row}, probabilities)"),
        (label, None) if view.model.is_classifier() => write!(out, "{label}"),
        (value, None) => write!(out, "{}", real.nearest(value)),
    };
    writeln!(out, "{signature} {{")?;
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
            Step::Leave(visit) => close_branch(out, view, visit, answer),
        })?;
    }
    writeln!(out, "}}")
}

/// The function's type for numbers.
#[derive(Clone, Copy)]
struct Real {
    is_float: bool,
}

impl Real {
    fn name(self) -> &'static str {
        if self.is_float { "float" } else { "double" }
    }

    fn nearest(self, value: f64) -> impl Display {
        piece(move |f| if self.is_float { write!(f, "{:?}f", value as f32) } else { write!(f, "{value:?}") })
    }

    /// `<= threshold` or `> threshold`, with a literal that parts the values of this type just as `threshold` does.
    fn comparison(self, is_above: bool, threshold: f64) -> impl Display {
        let below = float_at_most(threshold);
        let (signs, literal) = match below {
            _ if !self.is_float => (["<=", ">"], threshold),
            f32::NEG_INFINITY => (["<", ">="], f32::MIN.into()),
            _ => (["<=", ">"], below.into()),
        };
        piece(move |f| write!(f, "{} {}", signs[usize::from(is_above)], self.nearest(literal)))
    }
}

/// Fails if the function would need a code or an answer that no `float` is.
fn check_floats(view: &View) -> Result<()> {
    for node in 0..view.tree.node_count() {
        for value in view.model.node_predictions(node) {
            ensure!(
                (value as f32).is_finite(),
                Parameter,
                "the tree predicts {value:e}, which a float cannot hold"
            );
        }
        let Some(Split { column, test, .. }) = view.tree.split(node) else { continue };
        let lists = match test {
            Test::Categories(codes) => [codes, &[]],
            Test::Subsets { left, right, .. } => [left, right],
            _ => continue,
        };
        if let Some(code) = lists.into_iter().flatten().find(|&&code| f64::from(code as f32) != code) {
            let name = view.column(column);
            return Err(Error::Parameter(format!(
                "column {name} has the code {code}, which a float cannot hold"
            )));
        }
    }
    Ok(())
}

/// Writes the rows of a table: the distinct lists of the nodes where a row can end. Returns each node's row.
fn write_table(
    out: &mut Output,
    view: &View,
    mut list_of: impl FnMut(usize) -> Result<String>,
) -> Result<Vec<usize>> {
    let (mut rows, mut known) = (memory::zeroed(view.tree.node_count())?, HashMap::new());
    for node in (0..view.tree.node_count()).filter(|&node| view.tree.split(node).is_none_or(is_multiway)) {
        let list = list_of(node)?;
        if !known.contains_key(&list) {
            writeln!(out, "    {{{list}}},")?;
        }
        known.try_reserve(1).map_err(|_| Error::OutOfMemory)?;
        let next = known.len();
        rows[node] = *known.entry(list).or_insert(next);
    }
    Ok(rows)
}

/// Writes a table of the predictions for several outputs, which are of type `result`. Returns each node's row.
fn write_outputs(
    out: &mut Output,
    view: &View,
    name: &str,
    (result, real): (&str, Real),
) -> Result<Vec<usize>> {
    writeln!(out, "static const {result} {name}_outputs[][{}] = {{", view.model.output_count())?;
    let literal = |own: f64| {
        piece(move |f| if view.model.is_classifier() { own.fmt(f) } else { real.nearest(own).fmt(f) })
    };
    let rows = write_table(out, view, |node| {
        to_string(joined(view.model.node_predictions(node).map(literal), ", "))
    })?;
    writeln!(out, "}};\n")?;
    Ok(rows)
}

/// Writes a table of probabilities, and a function that copies one row. Returns each node's row.
fn write_probabilities(out: &mut Output, view: &View, name: &str, real: Real) -> Result<Vec<usize>> {
    let (real_name, classes) = (real.name(), view.model.classes().len());
    let mut shares = memory::zeroed(classes)?;
    writeln!(out, "static const {real_name} {name}_probabilities[][{classes}] = {{")?;
    let rows = write_table(out, view, |node| {
        view.model.node_probabilities(node, &mut shares);
        to_string(joined(shares.iter().map(|&share| real.nearest(share)), ", "))
    })?;
    writeln!(
        out,
        "}};

static int32_t {name}_answer(int32_t label, int32_t row, {real_name} *probabilities) {{
    for (int i = 0; probabilities && i < {classes}; i++) probabilities[i] = {name}_probabilities[row][i];
    return label;
}}
"
    )?;
    Ok(rows)
}

fn write_legend(out: &mut Output, view: &View) -> Result<()> {
    if view.model.output_count() == 1 {
        writeln!(out, "// A decision tree, exported by cdtree. It predicts{}.", remark(" ", view.output(0)))?;
    } else {
        writeln!(
            out,
            "// A decision tree, exported by cdtree. It returns a constant array of these outputs:"
        )?;
    }
    for output in 0..view.model.outputs().len() {
        writeln!(out, "//     {output}{}", remark(" = ", view.output(output)))?;
    }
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
        if view.options.single_precision && view.model.observed(index).is_some_and(|seen| seen.needs_doubles)
        {
            writeln!(
                out,
                "//     A float cannot tell apart some of its training values that the tree parts."
            )?;
        }
        for (code, category) in column.categories.iter().enumerate() {
            writeln!(out, "//     {code}{}", remark(" = ", Name::Given(category)))?;
        }
    }
    if view.model.is_classifier() {
        let order = if view.options.probabilities {
            ", in the order of the probabilities (which may be NULL)"
        } else {
            ""
        };
        writeln!(out, "//\n// The labels{order}:")?;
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
    let real = Real { is_float: view.options.single_precision };
    writeln!(out, "{indent}if ({}) {{{column}", condition(split, branch, visit.depth, real))
}

/// The branches of a multiway split are `if`s in a row, and a row that takes none gets the node's own prediction.
fn close_branch(
    out: &mut Output,
    view: &View,
    Visit { node, depth, edge, split }: Visit,
    answer: impl Fn(&mut Output, usize) -> Result<()>,
) -> Result<()> {
    if view.tree.is_leaf(node) || split.is_some_and(is_multiway) {
        write!(out, "{}return ", indent(depth + 1))?;
        answer(out, node)?;
        match view.predicted_class(node, 0) {
            Some(_) if view.model.output_count() > 1 => {
                writeln!(out, "; // {}", statistics::line(view, node)?)?
            }
            Some(class) => {
                writeln!(out, "; //{} {}", remark(" ", view.class(class)), statistics::line(view, node)?)?
            }
            None => writeln!(out, ";")?,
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
fn condition(split: Split, branch: usize, depth: usize, real: Real) -> impl Display {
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
    let compared = move |is_above: bool, bound: f64| {
        let comparison = real.comparison(is_above != missing, bound);
        piece(move |f| if missing { write!(f, "!({x} {comparison})") } else { write!(f, "{x} {comparison}") })
    };
    let (at_most, above) = (move |upper| compared(false, upper), move |lower| compared(true, lower));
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
        Name::Column(_) | Name::Output(_) | Name::Code(_) => Ok(()),
    })
}

fn indent(depth: usize) -> impl Display {
    piece(move |f| (0..depth).try_for_each(|_| f.write_str("    ")))
}
