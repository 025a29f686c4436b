//! The encoding of a later file.

use encoding_rs::{GBK, WINDOWS_1252};

use super::*;

const TOWNS: &str = "城市,天气,是否出门\n广州,晴天,出门\n北京,下雨,在家\n上海,多云,出门\n女,晴天,在家\n";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn first_cell(reader: &mut Reader, bytes: &[u8]) -> String {
    let table = next(reader, bytes);
    table.schema.columns[0].categories[table.x[[0, 0]] as usize].clone()
}

#[test]
fn a_later_file_is_read_as_the_first_unless_it_is_unicode() {
    let schema = read(GBK.encode(TOWNS).0).schema;
    assert_eq!(schema.encoding, "GBK");
    for town in ["广州", "女"] {
        let row = format!("{town},\n");
        for bytes in [&GBK.encode(&row).0, row.as_bytes(), format!("\u{feff}{row}").as_bytes(), &utf16(&row)]
        {
            assert_eq!(
                first_cell(&mut Reader::with_schema(Options::default(), &schema).unwrap(), bytes),
                town
            );
        }
    }
    let mut reader = after(WINDOWS_1252.encode("town,y\nZürich,0\nKöln,1\n").0);
    assert_eq!(first_cell(&mut reader, "town\nKöln\n".as_bytes()), "Köln");
    reader.options.encoding = Some("gbk".into());
    assert_eq!(first_cell(&mut reader, &GBK.encode("town\n广州\n").0), "广州");
}

#[test]
fn a_legacy_file_may_follow_a_unicode_one() {
    for (first, name) in [(TOWNS.as_bytes(), "UTF-8"), (&utf16(TOWNS), "UTF-16LE")] {
        let table = next(&mut after(first), GBK.encode(TOWNS).0);
        assert_eq!((contents(&table), table.schema.encoding.as_str()), (contents(&read(TOWNS)), name));
    }
    assert_eq!(read("a,y\n1,0\n").schema.encoding, "");
}
