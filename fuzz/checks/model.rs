//! Any bytes load as an error, or as a model that predicts, exports and saves soundly.

use cdtree::ndarray::Array2;
use cdtree::{Error, ExportFormat, ExportOptions, Model};

/// Returns whether the bytes loaded.
pub fn check(data: &[u8]) -> bool {
    let _ = Model::from_bytes(data);
    let model = match Model::from_bytes(&sealed(data)) {
        Ok(model) => model,
        Err(Error::Model(_)) => return false,
        Err(other) => panic!("not a load error: {other}"),
    };
    assert_eq!(Model::from_bytes(&model.to_bytes().unwrap()).unwrap(), model);
    assert!(model.depth().unwrap() < model.tree().node_count());
    assert!(model.feature_importances().unwrap().iter().all(|share| (0.0..=1.0).contains(share)));
    check_predictions(&model);
    check_exports(&model);
    for output in (0..model.output_count()).filter(|_| model.output_count() > 1) {
        assert_eq!(model.output(output).unwrap().tree().node_count(), model.tree().node_count());
    }
    true
}

/// With the right length and checksum, so that the checks behind them are reached.
fn sealed(data: &[u8]) -> Vec<u8> {
    let mut bytes = data.to_vec();
    if let Some((content, checksum)) = bytes.split_last_chunk_mut::<4>()
        && let Some(length) = content.get_mut(12..20)
    {
        length.copy_from_slice(&(data.len() as u64).to_le_bytes());
        *checksum = crc32fast::hash(content).to_le_bytes();
    }
    bytes
}

fn check_predictions(model: &Model) {
    const CELLS: [f64; 9] = [0.0, 1.0, 2.0, f64::NAN, -1.0, 0.5, 85.0, f64::MAX, f64::MIN];
    let x = Array2::from_shape_fn((81, model.schema().columns.len()), |(row, column)| {
        CELLS[(row + row / CELLS.len() * column) % CELLS.len()]
    });
    let narrow = x.mapv(|cell| cell.clamp(-1e38, 1e38) as f32);
    let (nodes, narrow_nodes) = (model.apply(&x).unwrap(), model.apply(&narrow).unwrap());
    for row in 0..x.nrows() {
        assert_eq!(model.apply_row(&x.row(row).to_vec()).unwrap(), nodes[row] as usize);
        assert_eq!(model.apply_row(&narrow.row(row).to_vec()).unwrap(), narrow_nodes[row] as usize);
    }
    if model.is_classifier() {
        assert!(model.predict_labels(&x).unwrap().iter().all(|label| model.classes().contains(label)));
        for shares in model.predict_probabilities(&x).unwrap().chunks(model.classes().len()) {
            assert!(
                (shares.iter().sum::<f64>() / model.output_count() as f64 - 1.0).abs() < 1e-3,
                "{shares:?}"
            );
        }
    } else {
        assert!(model.predict_values(&x).unwrap().iter().all(|value| value.is_finite()));
    }
}

fn check_exports(model: &Model) {
    for format in ExportFormat::ALL {
        let text = match model.export(format) {
            // SQL has no way to tell columns whose names clash.
            Err(_) if format == ExportFormat::Sql => continue,
            other => other.unwrap(),
        };
        assert!(!text.contains('\0'), "C callers would see the text cut short");
        if format == ExportFormat::Json {
            serde_json::from_str::<serde::de::IgnoredAny>(&text).unwrap();
        }
    }
    let _ = model.to_onnx(&ExportOptions::default());
    for node in 0..model.tree().node_count() {
        let drawing = model.node_drawing(node, &ExportOptions::default()).unwrap();
        assert_eq!(drawing.branches.len(), model.tree().children(node).len());
    }
}
