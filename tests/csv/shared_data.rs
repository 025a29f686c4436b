//! Public data sets, when they are at hand in `../shared`.

use std::fs;
use std::path::Path;

use super::*;

#[test]
#[cfg_attr(not(has_shared), ignore = "there is no ../shared")]
fn every_shared_set_loads() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data");
    let index = fs::read_to_string(folder.join("index.tsv")).unwrap();
    let load = |name: &str| Reader::default().read(folder.join(name)).unwrap();
    for line in index.lines().skip(1) {
        let facts: Vec<_> = line.split('\t').collect();
        let (name, shape) = (facts[0], (facts[2].parse().unwrap(), facts[3].parse().unwrap()));
        let table = load(&format!("{name}.csv"));
        assert_eq!(table.x.dim(), shape, "{name}");
        // Some categorical columns look numeric, but no numeric one may be read as text.
        for (index, column) in table.schema.columns.iter().enumerate() {
            let is_listed = facts[6].split(',').any(|listed| listed == index.to_string());
            let is_right =
                column.kind == ColumnKind::Numeric || is_listed && column.kind == ColumnKind::Categorical;
            assert!(is_right, "{name}: {}", column.name);
        }
    }
    for (name, shape) in [
        ("blog/ContinuousTest", (14, 4)),
        ("textbook/watermelon-2", (17, 6)),
        ("textbook/weather-nominal", (14, 4)),
        ("textbook/weather-numeric", (14, 4)),
    ] {
        assert_eq!(load(&format!("{name}.csv")).x.dim(), shape, "{name}");
    }
    let melons = fs::read_to_string(folder.join("textbook/watermelon-3.csv")).unwrap();
    assert_eq!(contents(&read(encoding_rs::GBK.encode(&melons).0)), contents(&read(&melons)));
}
