//! Each large allocation of an export, a save or a load fails in turn. An abort would end the test run.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use cdtree::{ClassWeight, Error, ExportFormat, Model, Result};

use crate::blueprint::{Ask, Blueprint, column};

/// Above any allocation of a fixed size.
const LARGE: usize = 2048;

thread_local!(static LARGE_ALLOCATIONS_LEFT: Cell<usize> = const { Cell::new(usize::MAX) });

struct Rationed;

#[global_allocator]
static ALLOCATOR: Rationed = Rationed;

// SAFETY: every call either fails with null or is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Rationed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() >= LARGE {
            let Some(left) = LARGE_ALLOCATIONS_LEFT.get().checked_sub(1) else { return std::ptr::null_mut() };
            LARGE_ALLOCATIONS_LEFT.set(left);
        }
        // SAFETY: the caller's contract is that of `System::alloc`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `alloc` took the pointer from `System`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn sweep<T: PartialEq>(work: impl Fn() -> Result<T>) {
    let expected = work().unwrap();
    for ration in 0.. {
        LARGE_ALLOCATIONS_LEFT.set(ration);
        let result = work();
        LARGE_ALLOCATIONS_LEFT.set(usize::MAX);
        match result {
            Ok(found) => return assert!(ration > 0 && found == expected),
            Err(error) => assert!(matches!(error, Error::OutOfMemory), "{error}"),
        }
    }
}

#[test]
fn running_out_of_memory_is_an_error() {
    let mut columns = vec![column("", &[]); 200];
    columns[0] = column(&"long".repeat(LARGE), &["name"; 400]);
    columns[1] = column("", &["name"]);
    let mut plan = Blueprint::new(columns, &(0..600).collect::<Vec<_>>());
    plan.params.shrinkage = 1.0;
    plan.params.class_weight = ClassWeight::ByLabel((0..600).map(|label| (label, 2.0)).collect());
    plan.split(0, 1, Ask::Categories((0..260).collect()), 0);
    plan.split(1, 0, Ask::Subsets((0..300).collect(), (300..600).collect(), 0), 0);
    (2..100).fold(2, |node, column| plan.split(node, column, Ask::Threshold(0.5), 0));
    let model = plan.filled(|leaf| vec![(leaf % 600) as f64]).model();
    for format in ExportFormat::ALL {
        sweep(|| model.export(format));
    }
    sweep(|| model.to_onnx(&Default::default()));
    sweep(|| model.node_drawing(0, &Default::default()));
    let file = tempfile::NamedTempFile::new().unwrap();
    sweep(|| model.save(&file));
    sweep(|| Model::load(&file));
}
