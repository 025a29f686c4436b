//! What the columns and the labels are called, and which columns hold categories.

use crate::Result;
use crate::error::ensure;
use crate::memory;
use crate::named::named_enum;

named_enum!(
    /// What a column holds, and so how it is split and shown.
    #[derive(Default)]
    ColumnKind, "column kind", {
        /// Numbers.
        #[default]
        Numeric = "numeric",
        /// Unordered codes: whole numbers that fit an `i32`.
        Categorical = "categorical",
        /// The levels of [`Column::categories`], lowest first, as their codes 0, 1, 2 and so on.
        Ordered = "ordered",
        /// Dates, with or without a time of day, in no zone: seconds since 1970-01-01 00:00.
        DateTime = "datetime",
        /// Times that came with a zone: seconds since 1970-01-01 00:00 UTC.
        Instant = "instant",
        /// Seconds since midnight.
        TimeOfDay = "time_of_day",
        /// Seconds.
        Duration = "duration",
        /// Text that nearly every row has to itself. It is never read.
        Identifier = "identifier",
    }
);

impl ColumnKind {
    /// Whether it is split by thresholds.
    pub fn is_ordered(self) -> bool {
        !matches!(self, Self::Categorical | Self::Identifier)
    }

    /// Whether its cells are the codes of categories or of levels.
    pub fn has_codes(self) -> bool {
        matches!(self, Self::Categorical | Self::Ordered)
    }

    /// Whether its cells are seconds.
    pub fn is_time(self) -> bool {
        matches!(self, Self::DateTime | Self::Instant | Self::TimeOfDay | Self::Duration)
    }

    /// Whether a time column of this kind can hold times of the `other`. A time with no zone is taken as UTC.
    pub(super) fn takes(self, other: Self) -> bool {
        let is_date = |kind| matches!(kind, Self::DateTime | Self::Instant);
        self.is_time() && other.is_time() && is_date(self) == is_date(other)
    }

    /// What a message calls one of its cells.
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Numeric => "a number",
            Self::Categorical => "a category",
            Self::Ordered => "a level",
            Self::DateTime | Self::Instant => "a date",
            Self::TimeOfDay => "a time of day",
            Self::Duration => "a duration",
            Self::Identifier => "an identifier",
        }
    }
}

named_enum!(
    /// How a date such as `03/04/2024` is read.
    DateOrder, "date order", {
        /// The 3rd of April.
        DayFirst = "day_first",
        /// The 4th of March.
        MonthFirst = "month_first",
    }
);

/// One feature column.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Column {
    /// Empty when the column has no name.
    pub name: String,
    /// How its values are read.
    pub kind: ColumnKind,
    /// The names of codes 0, 1, 2 and so on. Codes past the end go by their number.
    pub categories: Vec<String>,
}

impl Column {
    /// Whether its cells stand for names, which later input is matched to.
    pub fn has_names(&self) -> bool {
        self.kind.has_codes() && !self.categories.is_empty()
    }
}

/// The description of a table, which stays with the model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    /// One for each feature column. When training, an empty list means unnamed numeric columns.
    pub columns: Vec<Column>,
    /// The target's name, or empty.
    pub target: String,
    /// The names of labels 0, 1, 2 and so on. Other labels go by their number.
    pub class_names: Vec<String>,
    /// The type that the caller's labels had, such as `"bool"` or `"uint64"`, so that a binding can give the same
    /// back. Empty for text and for plain integers.
    pub label_type: String,
    /// The encoding of the first CSV file, for later files that do not show their own. Empty if it was ASCII.
    pub encoding: String,
    /// The order that the training table's dates showed, for later dates that fit both.
    pub date_order: Option<DateOrder>,
}

impl Schema {
    /// Unnamed columns, of which those listed are categorical.
    pub fn with_categorical(columns: usize, categorical: &[usize]) -> Result<Self> {
        let mut schema = Self { columns: memory::filled(columns, Column::default())?, ..Self::default() };
        for &index in categorical {
            ensure!(
                index < columns,
                Shape,
                "categorical column {index} is out of range: x has {columns} columns"
            );
            schema.columns[index].kind = ColumnKind::Categorical;
        }
        Ok(schema)
    }

    /// The columns that a tree may read.
    pub(crate) fn read_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(|&column| self.columns[column].kind != ColumnKind::Identifier)
    }

    /// A copy that fails, in place of aborting, when memory runs out.
    pub fn try_clone(&self) -> Result<Self> {
        let mut columns = memory::with_capacity(self.columns.len())?;
        for Column { name, kind, categories } in &self.columns {
            columns.push(Column {
                name: memory::string(name)?,
                kind: *kind,
                categories: memory::strings(categories)?,
            });
        }
        Ok(Self {
            columns,
            target: memory::string(&self.target)?,
            class_names: memory::strings(&self.class_names)?,
            label_type: memory::string(&self.label_type)?,
            encoding: memory::string(&self.encoding)?,
            date_order: self.date_order,
        })
    }

    /// Fails unless a table with the schema `found` has the same columns in the same order, and no code or label that
    /// stands for different text.
    pub(crate) fn check_match(&self, found: &Self) -> Result<()> {
        const ADVICE: &str = "read it with the same reader, or with one made from the tree's schema";
        let agree =
            |left: &[String], right: &[String]| left.iter().zip(right).all(|(left, right)| left == right);
        let (wanted, cols) = (self.columns.len(), found.columns.len());
        ensure!(cols == wanted, Shape, "the table has {cols} columns, but {wanted} are expected");
        for (col, (expected, found)) in self.columns.iter().zip(&found.columns).enumerate() {
            let (wanted, name) = (&expected.name, &found.name);
            ensure!(
                wanted.is_empty() || name.is_empty() || name == wanted,
                Shape,
                "the table's column {col} is {name:?}, but {wanted:?} is expected; {ADVICE}"
            );
            ensure!(
                expected.kind == ColumnKind::Identifier
                    || expected.categories.is_empty() == found.categories.is_empty()
                        && expected.kind.is_time() == found.kind.is_time()
                        && found.kind != ColumnKind::Identifier
                        && agree(&expected.categories, &found.categories),
                Data,
                "the table codes the text of column {col} differently; {ADVICE}"
            );
        }
        ensure!(
            agree(&self.class_names, &found.class_names),
            Data,
            "the table codes its labels differently; {ADVICE}"
        );
        Ok(())
    }

    /// Names the target, unless it has a name.
    pub(crate) fn name_target(&mut self, name: &str) -> Result<()> {
        if self.target.is_empty() {
            self.target = memory::string(name)?;
        }
        Ok(())
    }

    /// A copy with one entry for each of a table's `columns`.
    pub(crate) fn fitted_to(&self, columns: usize) -> Result<Self> {
        let mut schema = self.try_clone()?;
        match schema.columns.len() {
            0 => schema.columns = memory::filled(columns, Column::default())?,
            described => {
                ensure!(
                    described == columns,
                    Shape,
                    "x has {columns} columns, but the schema describes {described}"
                );
            }
        }
        Ok(schema)
    }
}
