//! Trees written by hand, and a second encoder of the model file that follows `docs/model-file.md`.

use cdtree::{ClassWeight, Column, ColumnKind, Model, Params, Schema, Setting};

#[derive(Clone, Debug)]
pub enum Ask {
    Threshold(f64),
    Present,
    Intervals(Vec<[f64; 2]>),
    Categories(Vec<i32>),
    Subsets(Vec<i32>, Vec<i32>, u8),
}

impl Ask {
    pub fn branches(&self) -> usize {
        match self {
            Self::Intervals(intervals) => intervals.len(),
            Self::Categories(codes) => codes.len(),
            _ => 2,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub rows: usize,
    pub weight: f64,
    pub impurity: f64,
    pub mean: f64,
    pub totals: Vec<(usize, f64)>,
    /// The rows of each of `totals`; unknown if empty.
    pub class_rows: Vec<usize>,
    pub ask: Option<Ask>,
    pub column: usize,
    pub missing: usize,
    pub first_child: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Blueprint {
    pub schema: Schema,
    pub labels: Vec<i32>,
    pub params: Params,
    pub tuning: Option<(f64, usize)>,
    pub nodes: Vec<Node>,
}

pub fn column(name: &str, categories: &[&str]) -> Column {
    let kind = if categories.is_empty() { ColumnKind::Numeric } else { ColumnKind::Categorical };
    Column { name: name.into(), kind, categories: categories.iter().map(|&name| name.into()).collect() }
}

impl Blueprint {
    /// One leaf. With no labels it is a regressor.
    pub fn new(columns: Vec<Column>, labels: &[i32]) -> Self {
        let schema = Schema { columns, ..Schema::default() };
        Self { schema, labels: labels.to_vec(), nodes: vec![Node::default()], ..Self::default() }
    }

    /// Returns the first of the new children.
    pub fn split(&mut self, node: usize, column: usize, ask: Ask, missing: usize) -> usize {
        let first_child = self.nodes.len();
        self.nodes.resize(first_child + ask.branches(), Node::default());
        self.nodes[node] = Node { ask: Some(ask), column, missing, first_child, ..Node::default() };
        first_child
    }

    /// Works out every summary from the training targets of each leaf: class indices, or numbers.
    pub fn filled(mut self, targets: impl Fn(usize) -> Vec<f64>) -> Self {
        let mut sums = vec![(0, 0.0, 0.0, vec![0.0; self.labels.len()]); self.nodes.len()];
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            let (mut rows, mut sum, mut squares, mut counts) = sums[index].clone();
            for y in if node.ask.is_none() { targets(index) } else { Vec::new() } {
                (rows, sum, squares) = (rows + 1, sum + y, squares + y * y);
                counts.iter_mut().skip(y as usize).take(1).for_each(|count| *count += 1.0);
            }
            for child in &sums[node.first_child..][..node.ask.as_ref().map_or(0, Ask::branches)] {
                (rows, sum, squares) = (rows + child.0, sum + child.1, squares + child.2);
                counts.iter_mut().zip(&child.3).for_each(|(count, more)| *count += more);
            }
            let weight = rows as f64;
            (node.rows, node.weight, node.mean) = (rows, weight, sum / weight);
            node.totals = counts.iter().copied().enumerate().filter(|&(_, count)| count > 0.0).collect();
            node.class_rows = node.totals.iter().map(|total| total.1 as usize).collect();
            node.impurity = match self.labels.len() {
                0 => (squares / weight - node.mean * node.mean).max(0.0),
                _ => 1.0 - counts.iter().map(|count| count * count).sum::<f64>() / (weight * weight),
            };
            sums[index] = (rows, sum, squares, counts);
        }
        self
    }

    pub fn model(&self) -> Model {
        Model::from_bytes(&self.bytes()).unwrap()
    }

    pub fn bytes(&self) -> Vec<u8> {
        file(&self.sections())
    }

    pub fn sections(&self) -> Vec<Section> {
        let schema = &self.schema;
        let mut sections = vec![
            section("columns", |out| {
                out.count(schema.columns.len());
                for column in &schema.columns {
                    out.text(&column.name).text(column.kind.name()).texts(&column.categories);
                }
            }),
            section("target", |out| {
                out.text(&schema.target)
                    .texts(&schema.class_names)
                    .codes(&self.labels)
                    .text(&schema.label_type);
            }),
            section("input", |out| {
                out.text(&schema.encoding).text(schema.date_order.map_or("", |order| order.name()));
            }),
            section("settings", |out| self.write_settings(out)),
        ];
        if let Some((score, folds)) = self.tuning {
            sections.push(Section {
                required: false,
                ..section("tuning", |out| _ = out.real(score).count(folds))
            });
        }
        sections.push(section("nodes", |out| {
            self.write_summaries(out);
            self.write_splits(out);
        }));
        sections.push(section("values", |out| self.write_values(out)));
        sections
    }

    fn write_settings(&self, out: &mut Bytes) {
        use serde_json::Value as Json;

        let [own, defaults] =
            [&self.params, &Params::default()].map(|params| serde_json::to_value(params).unwrap());
        let names = Setting::ALL.iter().map(Setting::name).filter(|&name| own[name] != defaults[name]);
        out.count(names.clone().count());
        for name in names {
            out.text(name);
            let value = own[name].as_object().map_or(&own[name], |variant| variant.values().next().unwrap());
            match (value, &self.params.class_weight) {
                (Json::Null, _) => out.byte(1).real(0.0),
                (Json::Bool(flag), _) => out.byte(0).integer((*flag).into()),
                (Json::Number(real), _) if real.is_f64() => out.byte(1).real(real.as_f64().unwrap()),
                (Json::Number(count), _) => out.byte(0).integer(count.as_i128().unwrap()),
                (Json::String(word), _) => out.byte(2).text(word),
                (_, ClassWeight::ByLabel(factors)) => {
                    let start = out.byte(3).count(factors.len());
                    factors.iter().fold(start, |out, &(label, factor)| out.count(label as usize).real(factor))
                }
                other => panic!("{name} is {other:?}"),
            };
        }
    }

    fn write_summaries(&self, out: &mut Bytes) {
        out.count(self.nodes.len());
        for node in &self.nodes {
            out.count(node.rows).real(node.weight).real(node.impurity);
            if self.labels.is_empty() {
                out.real(node.mean);
                continue;
            }
            out.count(node.totals.len());
            for (index, &(class, weight)) in node.totals.iter().enumerate() {
                out.count(class).real(weight).count(node.class_rows.get(index).copied().unwrap_or(0));
            }
        }
    }

    fn write_values(&self, out: &mut Bytes) {
        let (classes, shrinkage) = (self.labels.len(), self.params.shrinkage);
        let plain = |node: &Node| {
            let mut shares = vec![0.0; classes];
            for &(class, weight) in node.totals.iter().filter(|total| total.0 < classes) {
                shares[class] = weight / node.weight;
            }
            if classes == 0 { vec![node.mean] } else { shares }
        };
        let plain: Vec<_> = self.nodes.iter().map(plain).collect();
        let mut values = plain.clone();
        for (parent, node) in self.nodes.iter().enumerate().filter(|_| shrinkage > 0.0) {
            for child in (node.first_child..).take(node.ask.as_ref().map_or(0, Ask::branches)) {
                let step =
                    |at: usize| (plain[child][at] - plain[parent][at]) / (1.0 + shrinkage / node.weight);
                values[child] = values[parent].iter().enumerate().map(|(at, base)| base + step(at)).collect();
            }
        }
        out.count(1).byte(if classes == 0 { 0 } else { 1 + u8::from(shrinkage > 0.0) });
        for value in &values {
            let likeliest = (0..classes).rev().max_by(|&a, &b| value[a].total_cmp(&value[b]));
            out.real(likeliest.map_or(value[0], |class| class as f64));
        }
        for &share in
            values.iter().flatten().filter(|&&share| classes > 0 && (shrinkage > 0.0 || share > 0.0))
        {
            out.real(share.max(0.0));
        }
    }

    fn write_splits(&self, out: &mut Bytes) {
        let mut pending = vec![0];
        // Bounded, since a tree that is wrong on purpose may loop.
        for _ in 0..self.nodes.len() {
            let Some(node) = pending.pop().and_then(|index| self.nodes.get(index)) else { return };
            let Some(ask) = &node.ask else {
                out.byte(0);
                continue;
            };
            match ask {
                Ask::Threshold(threshold) => out.byte(1).real(*threshold),
                Ask::Present => out.byte(2),
                Ask::Intervals(intervals) => {
                    let start = out.byte(3).count(intervals.len());
                    intervals.as_flattened().iter().fold(start, |out, &bound| out.real(bound))
                }
                Ask::Categories(codes) => out.byte(4).codes(codes),
                Ask::Subsets(left, right, unseen) => out.byte(5).codes(left).codes(right).byte(*unseen),
            };
            out.count(node.column).count(node.missing).count(node.first_child);
            pending.extend((node.first_child..node.first_child + ask.branches()).rev());
        }
    }
}

pub struct Section {
    pub name: &'static str,
    pub required: bool,
    pub contents: Vec<u8>,
}

pub fn section(name: &'static str, write: impl FnOnce(&mut Bytes)) -> Section {
    let mut out = Bytes(Vec::new());
    write(&mut out);
    Section { name, required: true, contents: out.0 }
}

pub fn file(sections: &[Section]) -> Vec<u8> {
    let mut out = Bytes(b"\x89cdtree\n\x02\0\0\0\0\0\0\0\0\0\0\0".to_vec());
    for Section { name, required, contents } in sections {
        out.text(name).byte((*required).into()).raw(&(contents.len() as u64).to_le_bytes()).raw(contents);
    }
    let length = out.0.len() as u64 + 4;
    out.0[12..20].copy_from_slice(&length.to_le_bytes());
    out.count(crc32fast::hash(&out.0) as usize);
    out.0
}

pub struct Bytes(Vec<u8>);

impl Bytes {
    fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend(bytes);
        self
    }

    pub fn byte(&mut self, byte: u8) -> &mut Self {
        self.raw(&[byte])
    }

    pub fn count(&mut self, count: usize) -> &mut Self {
        self.raw(&(count as u32).to_le_bytes())
    }

    pub fn integer(&mut self, integer: i128) -> &mut Self {
        self.raw(&integer.to_le_bytes())
    }

    pub fn real(&mut self, real: f64) -> &mut Self {
        self.raw(&real.to_le_bytes())
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.count(text.len()).raw(text.as_bytes())
    }

    fn texts(&mut self, texts: &[String]) -> &mut Self {
        texts.iter().fold(self.count(texts.len()), |out, text| out.text(text))
    }

    fn codes(&mut self, codes: &[i32]) -> &mut Self {
        codes.iter().fold(self.count(codes.len()), |out, code| out.raw(&code.to_le_bytes()))
    }
}

/// A small tree with every kind of test.
pub fn every_test(classify: bool) -> Blueprint {
    let columns = vec![
        column("outlook", &["sunny", "overcast", "rain"]),
        column("humidity", &[]),
        column("day", &["Mon", "Tue", "Wed", "Thu"]),
        column("风速", &[]),
    ];
    let mut plan = Blueprint::new(columns, if classify { &[-7, 0, 1] } else { &[] });
    plan.schema.target = "play".into();
    plan.split(0, 0, Ask::Categories(vec![0, 1, 2]), 0);
    plan.split(1, 1, Ask::Threshold(77.5), 1);
    plan.split(5, 1, Ask::Intervals(vec![[f64::NEG_INFINITY, 80.0], [90.0, f64::INFINITY]]), 0);
    plan.split(7, 3, Ask::Threshold(0.1 + 0.2), 0);
    plan.split(2, 2, Ask::Subsets(vec![0, 2], vec![1, 3], 1), 0);
    plan.split(3, 3, Ask::Present, 1);
    if classify {
        plan.schema.class_names = vec!["no".into(), "yes".into()];
    }
    plan.filled(|leaf| match leaf {
        4 => vec![2.0, 2.0, 2.0, 1.0],
        11 => vec![2.0, 2.0],
        _ => vec![(leaf % 3) as f64],
    })
}
