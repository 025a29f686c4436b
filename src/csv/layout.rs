//! Which of the file's columns are the features and the target.

use super::header::{Top, belongs, rises_by_one};
use super::options::{ColumnRef, Options, TargetColumn};
use crate::data::spelling::find_columns;
use crate::data::words::shown;
use crate::error::ensure;
use crate::memory::{self, TryVec};
use crate::{Column, ColumnKind, Error, Result, Schema};

const COMPARED_ROWS: usize = 20;

/// Positions in the file. Columns that are not listed are skipped.
#[derive(Debug, PartialEq)]
pub(super) struct Layout {
    /// `None` for an identifier that the file lacks.
    pub features: Vec<Option<usize>>,
    pub target: Option<usize>,
    /// Those that a first file leaves out, in order.
    pub ignored: Vec<usize>,
    /// The cells that each row must have.
    pub width: usize,
}

impl Layout {
    pub fn of_first_file(top: &Top, options: &Options) -> Result<Self> {
        let width = top.width();
        let mut ignored = positions(top, &options.ignored, "ignored")?;
        let is_kept = |position: &usize| ignored.binary_search(position).is_err();
        let target = match &options.target {
            TargetColumn::Last => (0..width).rfind(is_kept),
            TargetColumn::Column(column) => positions(top, std::slice::from_ref(column), "target")?.pop(),
            TargetColumn::None => None,
        };
        ensure!(target.is_none_or(|at| is_kept(&at)), Parameter, "the target is listed as ignored");
        let features = (0..width).filter(is_kept).filter(|&position| Some(position) != target);
        let mut features = memory::collect(features.map(Some))?;
        ensure!(
            !features.is_empty(),
            Csv,
            "the file has no column but the target and those ignored; if its cells are not parted by a comma, \
             semicolon, tab, | or spaces, set the delimiter"
        );
        let listed = [find(top, &options.numeric)?, find(top, &options.categorical)?];
        let is_listed = listed.iter().any(|positions| positions.contains(&Some(0)));
        if matches!(features[..], [Some(0), _, ..]) && !is_listed && top.has_index()? {
            features.remove(0);
            ignored.try_push(0)?;
            ignored.sort_unstable();
        }
        Ok(Self { features, target, ignored, width })
    }

    /// Of a later file. `first` is the layout of the first, if this reader read it.
    pub fn by_name(top: &Top, options: &Options, schema: &Schema, first: Option<&Self>) -> Result<Self> {
        let (width, count, names) = (top.width(), schema.columns.len(), names(top)?);
        let mut wanted = memory::collect(schema.columns.iter().map(|column| column.name.as_str()))?;
        let (target_name, usual) = match &options.target {
            TargetColumn::Column(ColumnRef::Name(name)) => (name, first.and_then(|first| first.target)),
            &TargetColumn::Column(ColumnRef::Index(index)) => (&schema.target, Some(index)),
            _ => (&schema.target, first.and_then(|first| first.target)),
        };
        // Columns that share a name are taken in order, so a target keeps its place among its namesakes.
        let namesakes = |names: &[&str]| names.iter().filter(|&name| name == target_name).count();
        let slot = usual.filter(|_| namesakes(&names) > namesakes(&wanted)).map_or(count, |at| at.min(count));
        wanted.try_push(target_name)?;
        wanted[slot..].rotate_right(1);
        let mut features = find_columns(&wanted, &names)?;
        let named_target = features.remove(slot);
        for (position, column) in features.iter_mut().zip(&schema.columns) {
            // This is what pandas calls a column that has no name.
            let unnamed = column.name.strip_prefix("Unnamed: ").and_then(|at| at.parse().ok());
            *position = position.or(unnamed.filter(|&at| names.get(at) == Some(&"")));
            ensure!(
                position.is_some() || column.kind == ColumnKind::Identifier,
                Shape,
                "the header has no column {}; it has {width} columns, and {count} features are expected",
                shown(&column.name)
            );
        }
        let (mut is_left, ignored) = (memory::filled(width, true)?, find(top, &options.ignored)?);
        let index = top.has_index()?.then_some(0);
        features.iter().chain(&ignored).chain([&index]).flatten().for_each(|&at| is_left[at] = false);
        let mut left = (0..width).filter(|&position| is_left[position]);
        let target = match options.target {
            TargetColumn::None => None,
            _ if !target_name.is_empty() => named_target,
            TargetColumn::Column(_) => left.find(|&position| Some(position) == usual),
            TargetColumn::Last => left.next().filter(|_| left.next().is_none()),
        };
        Ok(Self { features, target, ignored: Vec::new(), width })
    }

    /// A later file may lack its target, ignored columns and identifiers. Its width, or else its cells, say which.
    pub fn by_position(top: &Top, options: &Options, schema: &Schema, first: Option<&Self>) -> Result<Self> {
        let count = schema.columns.len();
        let mut ignored = memory::collect(top.has_index()?.then_some(0))?;
        let mut is_present = !ignored.is_empty();
        for (column, found) in options.ignored.iter().zip(find(top, &options.ignored)?) {
            match (column, first) {
                (&ColumnRef::Index(index), _) => ignored.try_push(index)?,
                (ColumnRef::Name(_), _) if top.header.is_some() => {
                    is_present |= found.is_some();
                    ignored.try_extend(found)?;
                }
                (ColumnRef::Name(_), Some(first)) => ignored.try_extend(first.ignored.iter().copied())?,
                (ColumnRef::Name(name), None) => {
                    let (is_absent, name) = (top.width() <= count, shown(name));
                    ensure!(is_absent, Shape, "ignored column {name} needs a header, or its position");
                }
            }
        }
        ignored.sort_unstable();
        ignored.dedup();
        let is_ignored = |position: &usize| ignored.binary_search(position).is_ok();
        let full = count + ignored.len();
        // Last columns that happen to be empty are columns all the same.
        let width = top.width().max(full.min(top.first().len()));
        let target = match &options.target {
            TargetColumn::None => None,
            _ if is_present && width == full => None,
            TargetColumn::Last => (0..=full).rfind(|position| !is_ignored(position)),
            &TargetColumn::Column(ColumnRef::Index(index)) => Some(index),
            TargetColumn::Column(_) if top.header.is_none() => first.and_then(|first| first.target),
            TargetColumn::Column(column) => find(top, std::slice::from_ref(column))?[0],
        };
        let target = target.filter(|at| *at <= full && !is_ignored(at));

        let mut layouts = Vec::new();
        for absent in 0..8 {
            let [lacks_target, lacks_ignored, lacks_identifiers] = [1, 2, 4].map(|bit| absent & bit != 0);
            let mut layout = Self { features: Vec::new(), target: None, ignored: Vec::new(), width: 0 };
            for position in 0..full + usize::from(target.is_some()) {
                let mut take =
                    |is_absent: bool| (!is_absent).then_some(layout.width).inspect(|_| layout.width += 1);
                if Some(position) == target {
                    layout.target = take(lacks_target);
                } else if is_ignored(&position) {
                    layout.ignored.try_extend(take(lacks_ignored && !is_present))?;
                } else if let Some(column) = schema.columns.get(layout.features.len()) {
                    let position = take(lacks_identifiers && column.kind == ColumnKind::Identifier);
                    layout.features.try_push(position)?;
                }
            }
            if layout.width == width && !layouts.contains(&layout) {
                layouts.push(layout);
            }
        }
        if layouts.len() > 1 {
            let best = layouts.iter().map(|layout| layout.fit(top, schema)).max();
            layouts.retain(|layout| Some(layout.fit(top, schema)) == best);
        }
        ensure!(
            layouts.len() <= 1,
            Shape,
            "the file lacks its target, an ignored column or an identifier, and its {width} columns do not show \
             which; give it a header, or set the target to none"
        );
        let or_target = if target.is_some() { ", with or without a target" } else { "" };
        let fault = format!("the file has {width} columns, but {count} features are expected{or_target}");
        layouts.pop().ok_or(Error::Shape(fault))
    }

    /// How well the first rows suit the layout: by the columns that have nothing like their own values, and then by
    /// the ignored ones that number the rows. Greater is better.
    fn fit(&self, top: &Top, schema: &Schema) -> impl Ord + use<> {
        let rows = &top.rows[..top.rows.len().min(COMPARED_ROWS)];
        let cells = |at| rows.iter().map(move |row| row.cell(at)).filter(|cell| !cell.is_empty());
        let is_foreign = |at: Option<usize>, belongs: &dyn Fn(&str) -> bool| {
            at.is_some_and(|at| cells(at).next().is_some() && !cells(at).any(belongs))
        };
        let features = self.features.iter().zip(&schema.columns);
        let foreign = features.filter(|&(&at, column)| is_foreign(at, &|cell| belongs(cell, column)));
        let is_label = |cell: &str| match &schema.class_names[..] {
            [] => belongs(cell, &Column::default()),
            names => names.iter().any(|name| name.eq_ignore_ascii_case(cell)),
        };
        let misfits = foreign.count() + usize::from(is_foreign(self.target, &is_label));
        (std::cmp::Reverse(misfits), self.ignored.iter().filter(|&&at| rises_by_one(cells(at))).count())
    }
}

fn names<'a>(top: &Top<'a>) -> Result<Vec<&'a str>> {
    memory::collect((0..top.header.map_or(0, |_| top.width())).map(|position| top.name(position)))
}

/// The position of each column that the file has.
fn find(top: &Top, columns: &[ColumnRef]) -> Result<Vec<Option<usize>>> {
    let mut wanted = memory::collect(columns.iter().filter_map(ColumnRef::name))?;
    wanted.sort_unstable();
    wanted.dedup();
    let width = top.width();
    let found = if wanted.is_empty() { Vec::new() } else { find_columns(&wanted, &names(top)?)? };
    memory::collect(columns.iter().map(|column| match column {
        &ColumnRef::Index(index) => (index < width).then_some(index),
        ColumnRef::Name(name) => found[wanted.binary_search(&name.as_str()).ok()?],
    }))
}

/// The columns' positions in order. Fails, with a message about their `role`, on one that the file lacks.
pub(super) fn positions(top: &Top, columns: &[ColumnRef], role: &str) -> Result<Vec<usize>> {
    let mut positions = memory::with_capacity(columns.len())?;
    for (column, found) in columns.iter().zip(find(top, columns)?) {
        let lack = || match column {
            ColumnRef::Index(index) => {
                format!("{index} is out of range: the file has {} columns", top.width())
            }
            ColumnRef::Name(name) if top.header.is_some() => format!("{} is not in the header", shown(name)),
            ColumnRef::Name(name) => format!("{} needs a header", shown(name)),
        };
        positions.push(found.ok_or_else(|| Error::Shape(format!("{role} column {}", lack())))?);
    }
    positions.sort_unstable();
    Ok(positions)
}
