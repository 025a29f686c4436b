//! The few messages of onnx.proto that a tree needs, in the wire format of Protocol Buffers. A number beside a value is
//! that of its field there.

use crate::Result;
use crate::memory::TryVec;

/// `TensorProto.DataType`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Uint8 = 2,
    Int64 = 7,
    String = 8,
    Bool = 9,
    Double = 11,
}

#[derive(Clone, Copy)]
pub(super) enum Tensor<'a> {
    Bytes(&'a [u8]),
    Booleans(&'a [bool]),
    Integers(&'a [i64]),
    Doubles(&'a [f64]),
    Texts(&'a [String]),
}

#[derive(Clone, Copy)]
pub(super) enum Attribute<'a> {
    Integer(i64),
    Integers(&'a [i64]),
    Texts(&'a [String]),
    Tensor(Tensor<'a>),
}

#[derive(Default)]
struct Message(Vec<u8>);

impl Message {
    fn varint(&mut self, mut value: u64) -> Result<()> {
        while value >= 0x80 {
            self.0.try_push(value as u8 | 0x80)?;
            value >>= 7;
        }
        self.0.try_push(value as u8)
    }

    fn integer(mut self, field: u64, value: i64) -> Result<Self> {
        self.varint(field << 3)?;
        self.varint(value.cast_unsigned())?;
        Ok(self)
    }

    fn bytes(mut self, field: u64, bytes: impl AsRef<[u8]>) -> Result<Self> {
        self.append(field, bytes.as_ref())?;
        Ok(self)
    }

    fn append(&mut self, field: u64, bytes: &[u8]) -> Result<()> {
        self.varint(field << 3 | 2)?;
        self.varint(bytes.len() as u64)?;
        self.0.try_extend(bytes.iter().copied())
    }

    fn each(self, field: u64, items: &[impl AsRef<[u8]>]) -> Result<Self> {
        items.iter().try_fold(self, |message, item| message.bytes(field, item))
    }
}

fn message() -> Message {
    Message::default()
}

impl Tensor<'_> {
    pub fn type_and_len(self) -> (Type, usize) {
        match self {
            Self::Bytes(cells) => (Type::Uint8, cells.len()),
            Self::Booleans(cells) => (Type::Bool, cells.len()),
            Self::Integers(cells) => (Type::Int64, cells.len()),
            Self::Doubles(cells) => (Type::Double, cells.len()),
            Self::Texts(cells) => (Type::String, cells.len()),
        }
    }

    /// A `TensorProto`: a list, or a matrix of this `width`.
    fn encode(self, width: Option<usize>) -> Result<Message> {
        let ((cell_type, len), mut raw) = (self.type_and_len(), Vec::new());
        let mut shape = [len / width.unwrap_or(1)].into_iter().chain(width);
        let tensor = shape.try_fold(message(), |tensor, size| tensor.integer(1, size as i64))?;
        let tensor = tensor.integer(2, cell_type as i64)?;
        match self {
            Self::Texts(cells) => return tensor.each(6, cells),
            Self::Bytes(cells) => raw.try_extend(cells.iter().copied())?,
            Self::Booleans(cells) => raw.try_extend(cells.iter().map(|&cell| u8::from(cell)))?,
            Self::Integers(cells) => raw.try_extend(cells.iter().flat_map(|cell| cell.to_le_bytes()))?,
            Self::Doubles(cells) => raw.try_extend(cells.iter().flat_map(|cell| cell.to_le_bytes()))?,
        }
        tensor.bytes(9, raw)
    }
}

impl Attribute<'_> {
    /// An `AttributeProto`, whose field 20 says which other field has the value.
    fn encode(self, name: &str) -> Result<Message> {
        let named = message().bytes(1, name)?;
        match self {
            Self::Integer(value) => named.integer(3, value)?.integer(20, 2),
            Self::Tensor(tensor) => named.bytes(5, tensor.encode(None)?.0)?.integer(20, 4),
            Self::Integers(values) => {
                values.iter().try_fold(named, |all, &value| all.integer(8, value))?.integer(20, 7)
            }
            Self::Texts(texts) => named.each(9, texts)?.integer(20, 8),
        }
    }
}

/// The domain of the standard operators, and that of the operators for classical machine learning.
pub(super) const STANDARD: &str = "";
pub(super) const ML: &str = "ai.onnx.ml";

/// A `GraphProto`.
#[derive(Default)]
pub(super) struct Graph(Message);

impl Graph {
    pub fn node(
        &mut self,
        (domain, operator): (&str, &str),
        inputs: &[impl AsRef<[u8]>],
        output: &str,
        attributes: &[(&str, Attribute)],
    ) -> Result<()> {
        let mut node = message().each(1, inputs)?.bytes(2, output)?.bytes(4, operator)?.bytes(7, domain)?;
        for (name, attribute) in attributes {
            node.append(5, &attribute.encode(name)?.0)?;
        }
        self.0.append(1, &node.0)
    }

    pub fn constant(&mut self, name: &str, tensor: Tensor, width: Option<usize>) -> Result<()> {
        self.0.append(5, &tensor.encode(width)?.bytes(8, name)?.0)
    }

    pub fn input(&mut self, name: &str, cell_type: Type, width: usize) -> Result<()> {
        self.0.append(11, &value_info(name, cell_type, Some(width))?.0)
    }

    pub fn output(&mut self, name: &str, cell_type: Type, width: Option<usize>) -> Result<()> {
        self.0.append(12, &value_info(name, cell_type, width)?.0)
    }

    /// A `ModelProto`, of the versions that came with ONNX 1.16, the first to have `TreeEnsemble`.
    pub fn into_model(self) -> Result<Vec<u8>> {
        let mut model = message().integer(1, 10)?.bytes(2, "cdtree")?.bytes(3, env!("CARGO_PKG_VERSION"))?;
        for (domain, version) in [(STANDARD, 21), (ML, 5)] {
            model.append(8, &message().bytes(1, domain)?.integer(2, version)?.0)?;
        }
        Ok(model.bytes(7, self.0.bytes(2, "tree")?.0)?.0)
    }
}

/// A `ValueInfoProto` for any number of rows, each of one cell or of `width` cells.
fn value_info(name: &str, cell_type: Type, width: Option<usize>) -> Result<Message> {
    let mut shape = message().bytes(1, message().bytes(2, "rows")?.0)?;
    if let Some(width) = width {
        shape.append(1, &message().integer(1, width as i64)?.0)?;
    }
    let tensor_type = message().integer(1, cell_type as i64)?.bytes(2, shape.0)?;
    message().bytes(1, name)?.bytes(2, message().bytes(1, tensor_type.0)?.0)
}
