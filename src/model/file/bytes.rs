//! Little-endian numbers, texts and lists.

use super::valid;
use crate::error::{Error, Result};
use crate::memory::{self, TryVec};

/// Messages quote names, so names are kept short.
const MAX_NAME_LEN: usize = 255;

pub(super) trait Number: Sized {
    fn write(self, out: &mut Writer) -> Result<()>;
    fn read(input: &mut Reader) -> Result<Self>;
}

macro_rules! numbers {
    ($($number:ty),+) => {$(
        impl Number for $number {
            #[inline]
            fn write(self, out: &mut Writer) -> Result<()> {
                out.append(&self.to_le_bytes())
            }

            #[inline]
            fn read(input: &mut Reader) -> Result<Self> {
                Ok(Self::from_le_bytes(bytemuck::pod_read_unaligned(input.take(size_of::<Self>())?)))
            }
        }
    )+};
}
numbers!(u8, u32, i32, u64, i128, f64);

/// Counts and indices take 32 bits on every platform.
impl Number for usize {
    #[inline]
    fn write(self, out: &mut Writer) -> Result<()> {
        let too_long =
            |_| Error::Limit(format!("a model file cannot hold a list or a name of length {self}"));
        out.put(u32::try_from(self).map_err(too_long)?)
    }

    #[inline]
    fn read(input: &mut Reader) -> Result<Self> {
        Ok(input.get::<u32>()? as usize)
    }
}

#[derive(Default)]
pub(super) struct Writer {
    pub bytes: Vec<u8>,
}

impl Writer {
    #[inline]
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes.try_reserve(bytes.len())?;
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    pub fn put(&mut self, number: impl Number) -> Result<()> {
        number.write(self)
    }

    pub fn text(&mut self, text: &str) -> Result<()> {
        self.put(text.len())?;
        self.append(text.as_bytes())
    }

    pub fn reals(&mut self, reals: &[f64]) -> Result<()> {
        self.bytes.try_reserve(size_of_val(reals))?;
        self.bytes.extend(reals.iter().flat_map(|real| real.to_le_bytes()));
        Ok(())
    }

    pub fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T) -> Result<()>) -> Result<()> {
        self.put(items.len())?;
        items.iter().try_for_each(|item| write(self, item))
    }
}

pub(super) struct Reader<'a> {
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline]
    pub fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        valid!(len <= self.rest.len(), "it ends in the middle of a field");
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest;
        Ok(taken)
    }

    #[inline]
    pub fn get<T: Number>(&mut self) -> Result<T> {
        T::read(self)
    }

    pub fn flag(&mut self) -> Result<bool> {
        let byte: u8 = self.get()?;
        valid!(byte <= 1, "a flag is {byte}, not 0 or 1");
        Ok(byte == 1)
    }

    pub fn text(&mut self) -> Result<&'a str> {
        let len = self.get()?;
        let text = str::from_utf8(self.take(len)?);
        valid!(text.is_ok(), "a text is not UTF-8");
        Ok(text.unwrap_or_default())
    }

    /// The name of a section, a kind or a setting.
    pub fn name(&mut self) -> Result<&'a str> {
        let name = self.text()?;
        valid!(name.len() <= MAX_NAME_LEN, "a name takes {} bytes", name.len());
        Ok(name)
    }

    /// `count` numbers with no count before them.
    pub fn reals(&mut self, count: usize) -> Result<Vec<f64>> {
        let (reals, _) = self.take(count.saturating_mul(size_of::<f64>()))?.as_chunks();
        memory::collect(reals.iter().map(|&bytes| f64::from_le_bytes(bytes)))
    }

    pub fn string(&mut self) -> Result<String> {
        memory::string(self.text()?)
    }

    pub fn list<T>(&mut self, read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.list_into(&mut items, read)?;
        Ok(items)
    }

    /// Grows `items` as they are read, so that a false count cannot claim memory.
    pub fn list_into<'v, T>(
        &mut self,
        items: &'v mut Vec<T>,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<&'v [T]> {
        items.clear();
        for _ in 0..self.get::<usize>()? {
            items.try_push(read(self)?)?;
        }
        Ok(items)
    }
}
