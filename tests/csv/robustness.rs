//! Large, damaged and oddly shaped files, and a shortage of memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt::Write;

use cdtree::Error;
use cdtree::csv::Header;
use fastrand::Rng;

use super::*;

/// The cuts between the threads' parts may fall inside quotes.
#[test]
fn a_large_file_gives_what_was_written_on_any_number_of_threads() {
    let words = ["plain", "a, b", "two\nlines", "say \"hi\"", "西瓜很甜", "3\" pipe"];
    let mut rng = Rng::with_seed(1);
    let rows: Vec<_> = (0..120_000).map(|_| (rng.usize(..1 << 30) as f64 / 64.0, rng.usize(..6))).collect();
    let mut text = String::from("x,word,y\r\n");
    for (row, &(number, word)) in rows.iter().enumerate() {
        let cell =
            if word == 5 { words[5].into() } else { format!(" \"{}\"", words[word].replace('"', "\"\"")) };
        write!(text, "{number},{cell},{row}{}", ["\r\n", "\n", "\r"][row % 3]).unwrap();
    }
    let gbk = encoding_rs::GBK.encode(&text).0;
    for (bytes, threads) in [(text.as_bytes(), 1), (text.as_bytes(), 2), (&gbk, 7)] {
        let table = read_with(Options { threads, ..Options::default() }, bytes);
        assert_eq!(table.y, TargetValues::Labels((0..120_000).collect()));
        for (cells, &(number, word)) in table.x.rows().into_iter().zip(&rows) {
            let name = &table.schema.columns[1].categories[cells[1] as usize];
            assert_eq!((cells[0], name.as_str()), (number, words[word]));
        }
    }
    let line = 2 + rows.len() + rows.iter().filter(|row| row.1 == 2).count();
    assert_refused(text + "1,2\n", &[&format!("line {line},")]);
}

#[test]
fn each_thread_s_words_get_the_same_codes() {
    let text = format!(
        "n,word,y\n{}",
        lines(100_000, |row| format!("{row},w{},c{}\n", (99_999 - row) / 1000, row / 40_000))
    );
    let table = read_with(Options { threads: 3, ..Options::default() }, text);
    assert_eq!(table.y, TargetValues::Labels((0..100_000).map(|row| row / 40_000).collect()));
    for (row, cells) in table.x.rows().into_iter().enumerate() {
        assert_eq!(cells[0], row as f64);
        assert_eq!(
            table.schema.columns[1].categories[cells[1] as usize],
            format!("w{}", (99_999 - row) / 1000)
        );
    }
}

#[test]
fn numbers_of_every_length_agree_with_the_standard_library() {
    let mut rng = Rng::with_seed(1);
    let mut cells = Vec::new();
    for round in 0..100_000 {
        let mut digits = |len| (0..len).map(|_| char::from(b'0' + rng.usize(..10) as u8)).collect::<String>();
        let (whole, fraction) = (digits(1 + round % 11), digits(round % 23));
        cells.push(format!(
            "{}{whole}{}{fraction}",
            ["", "-"][round % 2],
            if round % 7 == 0 { "" } else { "." }
        ));
    }
    // Either side of the middle of two doubles, and zeros.
    let edges =
        ["1.000000000000000111", "1.000000000000000112", "0.000000000", "-0.0", "5.", "9.999999999999999999"];
    cells.extend(edges.map(String::from));
    let expected: Vec<_> = cells.iter().map(|cell| cell.parse::<f64>().unwrap().to_bits()).collect();
    let text = cells.join(";1\n") + ";1\n";
    for text in [text.replace('.', ","), text] {
        let table = read(text);
        assert_eq!(table.x.len(), cells.len());
        for ((value, expected), cell) in table.x.iter().zip(&expected).zip(&cells) {
            assert_eq!(value.to_bits(), *expected, "{cell}");
        }
    }
}

#[test]
fn text_may_leave_ascii_late() {
    let text = format!("town,y\n{}Zürich,1\nKöln,1\n", "Bonn,0\n".repeat(100_000));
    for bytes in [text.as_bytes(), &encoding_rs::WINDOWS_1252.encode(&text).0] {
        assert_eq!(read(bytes).schema.columns[0].categories, ["Bonn", "Köln", "Zürich"]);
    }
}

#[test]
fn long_records() {
    let row = format!("{}1\n", "2.5,".repeat(100_000));
    assert_eq!(read(row.repeat(3)).x, ndarray::Array2::from_elem((3, 100_000), 2.5));
    let long = "line\n".repeat(100_000);
    assert_eq!(read(format!("a,y\n\"{long}\",0\nb,1\n")).schema.columns[0].categories, ["b", long.trim()]);
}

#[test]
fn damaged_files_give_a_sound_table_or_an_error() {
    let seeds = [
        "a,b,y\n1.5,\"x, z\",yes\n,w,no\n3,w,no\n",
        "\u{feff}Title;;\r\nu;v;k\r\n1,5;1.234;0\r\n2;?;1\r\n",
        "1\t西瓜\t0\r2\t\"a\nb\"\t1\r",
    ];
    let pieces = b",;\t|\"\r\n\0 .-e#?09a\xff\xfe\xc3";
    let mut rng = Rng::with_seed(1);
    let (mut reader, mut tables) = (Reader::default(), 0);
    for round in 0..6000 {
        let mut bytes = seeds[round / 2 % 3].as_bytes().to_vec();
        for _ in 0..=rng.usize(..4) {
            let start = rng.usize(..bytes.len() + 1);
            let end = bytes.len().min(start + [0, 0, 1, 2, 20][rng.usize(..5)]);
            let piece = pieces[rng.usize(..pieces.len())];
            bytes.splice(start..end, vec![piece; rng.usize(..3)]);
        }
        // Every other file is read as the second of two.
        if round % 2 == 0 {
            reader = Reader::default();
        }
        reader.options.header = [Header::Auto, Header::Present, Header::Absent][rng.usize(..3)];
        let targets = [TargetColumn::Last, TargetColumn::None, TargetColumn::Column(named("a"))];
        reader.options.target = targets[rng.usize(..5) % 3].clone();
        let Ok(table) = reader.read_bytes(&bytes) else { continue };
        tables += 1;
        assert_eq!(table.x.ncols(), table.schema.columns.len());
        for (values, column) in table.x.columns().into_iter().zip(&table.schema.columns) {
            let codes = column.categories.len();
            let is_sound = |x: &f64| x.is_nan() || (x.is_finite() && (codes == 0 || (*x as usize) < codes));
            assert!(values.iter().all(is_sound), "{}", bytes.escape_ascii());
        }
        if let TargetValues::Labels(labels) = table.y {
            assert_eq!(labels.len(), table.x.nrows());
        }
    }
    assert!(tables > 500, "only {tables} files were read");
}

thread_local! {
    /// The large allocations that this thread may still make.
    static ALLOWANCE: Cell<usize> = const { Cell::new(usize::MAX) };
}

struct Rationed;

#[global_allocator]
static ALLOCATOR: Rationed = Rationed;

#[allow(unsafe_code)]
// SAFETY: each call goes to the system's allocator, or fails with null.
unsafe impl GlobalAlloc for Rationed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() >= 2048 && ALLOWANCE.replace(ALLOWANCE.get().saturating_sub(1)) == 0 {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `System`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// An allocation that cannot fail would abort this test.
#[test]
fn each_large_allocation_may_fail() {
    let tall: String = (0..600).map(|row| format!("{row}.5,name {},c{}\n", row / 2, row % 3)).collect();
    let header: String = (0..300).map(|column| format!("n{column},")).collect();
    let wide = format!("{header}y\n{}{}\n", "1,".repeat(300), "long".repeat(1000));
    for text in [tall, wide] {
        let succeeds = |&allowance: &usize| {
            let mut reader = Reader::new(Options { threads: 1, ..Options::default() });
            ALLOWANCE.set(allowance);
            let result = (0..2).try_for_each(|_| reader.read_bytes(text.as_bytes()).map(drop));
            ALLOWANCE.set(usize::MAX);
            assert!(matches!(result, Ok(()) | Err(Error::OutOfMemory)), "{result:?}");
            result.is_ok()
        };
        assert!((0..10_000).find(succeeds).is_some_and(|needed| needed > 20));
    }
}
