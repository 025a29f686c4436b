//! Any bytes read as an error, or as a consistent table whose codes later files keep.

use cdtree::csv::{ColumnRef, Header, Options, Reader, Table, TargetColumn, TargetKind, TargetValues};
use cdtree::{ColumnKind, Error};

/// Reads `data` with the default options, and then with options that its last bytes choose. Returns whether the
/// first read gave a table.
pub fn check(data: &[u8]) -> bool {
    if let Some((file, &choices)) = data.split_last_chunk() {
        check_reads(file, options(choices));
    }
    check_reads(data, Options::default())
}

fn options([first, second, third, fourth]: [u8; 4]) -> Options {
    let [first, second, third, fourth] = [first, second, third, fourth].map(usize::from);
    let columns = |choice: usize| choice.checked_sub(5).map(ColumnRef::Index).into_iter().collect();
    Options {
        header: [Header::Auto, Header::Present, Header::Absent][first % 3],
        target_kind: [TargetKind::Auto, TargetKind::Labels, TargetKind::Numbers][first / 3 % 3],
        target: match first / 9 % 4 {
            0 => TargetColumn::Last,
            1 => TargetColumn::None,
            2 => TargetColumn::Column(ColumnRef::Index(first / 36)),
            _ => TargetColumn::Column(ColumnRef::Name("b".into())),
        },
        delimiter: [None, Some(b','), Some(b';'), Some(b'\t'), Some(b' '), Some(b'.')][second % 6],
        decimal_mark: [None, Some(b'.'), Some(b',')][second / 6 % 3],
        encoding: [None, Some("gbk"), Some("utf-16le"), Some("utf-8")][second / 18 % 4].map(Into::into),
        categorical: columns(third % 8),
        numeric: columns(third / 8 % 8),
        ignored: columns(fourth % 8),
        ..Options::default()
    }
}

fn check_reads(file: &[u8], options: Options) -> bool {
    let mut reader = Reader::new(options);
    let Some(first) = read(&mut reader, file) else { return false };
    for later in [file, &file[file.len() / 2..]].into_iter().filter_map(|file| read(&mut reader, file)) {
        assert_eq!(later.x.ncols(), first.x.ncols());
        assert!(later.schema.class_names.starts_with(&first.schema.class_names));
        for (new, old) in later.schema.columns.iter().zip(&first.schema.columns) {
            assert!(
                new.kind == old.kind && new.categories.starts_with(&old.categories),
                "{old:?} became {new:?}"
            );
        }
    }
    true
}

fn read(reader: &mut Reader, file: &[u8]) -> Option<Table> {
    let before = reader.schema().cloned();
    let table = match reader.read_bytes(file) {
        Ok(table) => table,
        Err(error) => {
            assert!(!matches!(error, Error::OutOfMemory), "a small file asked for too much memory");
            assert_eq!(reader.schema(), before.as_ref(), "a failed read changed the reader");
            return None;
        }
    };
    let Table { x, y, schema } = &table;
    assert_eq!(x.ncols(), schema.columns.len());
    for (cells, column) in x.columns().into_iter().zip(&schema.columns) {
        let is_code =
            |cell: f64| cell.fract() == 0.0 && (0.0..column.categories.len() as f64).contains(&cell);
        let is_named = column.kind == ColumnKind::Categorical && !column.categories.is_empty();
        assert!(
            cells.iter().all(|&cell| cell.is_nan() || (cell.is_finite() && (!is_named || is_code(cell))))
        );
    }
    match y {
        TargetValues::None => {}
        TargetValues::Labels(labels) => {
            let names = schema.class_names.len() as i32;
            assert!(
                labels.len() == x.nrows()
                    && labels.iter().all(|label| names == 0 || (0..names).contains(label))
            );
        }
        TargetValues::Numbers(numbers) => {
            assert!(numbers.len() == x.nrows() && numbers.iter().all(|number| number.is_finite()));
        }
    }
    Some(table)
}
