//! An ONNX model. `ensemble` turns the tree into the arrays of the `TreeEnsemble` operator, `graph` puts the inputs
//! before it and the outputs after it, and `proto` writes ONNX's messages.

mod ensemble;
mod graph;
mod proto;

pub(super) use graph::model;
