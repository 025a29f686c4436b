//! The settings as C lists, reads and questions them.

use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;

use cdtree::Setting;
use cdtree::ffi::*;

const OK: cdtree_status = cdtree_status::CDTREE_OK;

/// What a call writes to its last argument, if it succeeds.
fn answer<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> cdtree_status) -> Option<T> {
    let mut out = MaybeUninit::uninit();
    // SAFETY: a call that succeeds has written its output.
    (call(Some(&mut out)) == OK).then(|| unsafe { out.assume_init() })
}

pub fn text(text: cdtree_text) -> String {
    // SAFETY: the library's texts are valid for their size.
    String::from_utf8(unsafe { std::slice::from_raw_parts(text.data.cast(), text.size) }.to_vec()).unwrap()
}

pub fn listed() -> Vec<cdtree_setting> {
    (0..).map_while(|index| answer(|out| cdtree_describe_setting(index, out))).collect()
}

fn handle(max_bin: i32, algorithm: &CStr) -> Box<cdtree_tree> {
    // SAFETY: a handle is a box, and the strings end in NUL.
    unsafe {
        let mut tree = Box::from_raw(answer(|out| cdtree_new(-1, max_bin, 0.0, out)).unwrap());
        assert_eq!(cdtree_set_string(Some(&mut tree), c"algorithm".as_ptr(), algorithm.as_ptr()), OK);
        tree
    }
}

#[test]
fn each_listed_setting_reads_as_its_default_and_takes_that_back() {
    assert_eq!((listed().len(), cdtree_setting_count()), (Setting::ALL.len(), Setting::ALL.len()));
    let mut tree = handle(0, c"CART");
    for (described, setting) in listed().into_iter().zip(Setting::ALL) {
        let name = CString::new(text(described.name)).unwrap();
        let name = name.as_ptr();
        // SAFETY: the strings end in NUL.
        let (default, status) = unsafe {
            if described.takes_string != 0 {
                let word = text(answer(|out| cdtree_get_string(Some(&tree), name, out)).unwrap());
                (word.clone(), cdtree_set_string(Some(&mut tree), name, CString::new(word).unwrap().as_ptr()))
            } else if described.takes_list != 0 {
                let count =
                    answer(|out| cdtree_get_list(Some(&tree), name, std::ptr::null_mut(), 0, out)).unwrap();
                (
                    format!("{:?}", vec![0.0; count]),
                    cdtree_set_list(Some(&mut tree), name, std::ptr::null(), 0),
                )
            } else if described.takes_int != 0 {
                let value = answer(|out| cdtree_get_int(Some(&tree), name, out)).unwrap();
                (value.to_string(), cdtree_set_int(Some(&mut tree), name, value))
            } else {
                let value = answer(|out| cdtree_get_double(Some(&tree), name, out)).unwrap();
                (value.to_string(), cdtree_set_double(Some(&mut tree), name, value))
            }
        };
        assert_eq!((default, status), (setting.default_text(), OK));
    }
}

#[test]
fn c_can_ask_what_applies_what_is_unused_and_the_criterion() {
    for (algorithm, classify, unused, criterion) in [
        (c"ID3", 1, "", "entropy"),
        (c"C4.5", 1, "max_bin has no effect under C4.5; it applies to ID3\n", "entropy"),
        (c"CART", 1, "max_bin has no effect under CART; it applies to ID3\n", "gini"),
        (c"auto", 1, "max_bin has no effect under auto; it applies to ID3\n", "default"),
        (c"auto", 0, "max_bin has no effect under regression; it applies to ID3\n", "squared_error"),
    ] {
        let tree = handle(3, algorithm);
        let tree = Some(&*tree);
        assert_eq!(text(answer(|out| cdtree_get_criterion(tree, classify, out)).unwrap()), criterion);
        let lines = answer(|out| cdtree_unused_settings(tree, classify, 0, out)).unwrap();
        // SAFETY: the strings end in NUL, and the buffer is freed once.
        unsafe {
            assert_eq!(CStr::from_ptr(lines).to_str(), Ok(unused));
            cdtree_free_buffer(lines.cast());
            let applies =
                |name: &CStr| answer(|out| cdtree_setting_applies(tree, name.as_ptr(), classify, out));
            assert_eq!(
                [c"max_bin", c"threads", c"depth"].map(applies),
                [Some(unused.is_empty().into()), Some(1), None]
            );
        }
    }
}
