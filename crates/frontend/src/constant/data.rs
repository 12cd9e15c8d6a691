//! Constant values as the bytes and relocations of an object.

use std::borrow::Cow;

use ast::{
    Address, BitField, ExprId, ExprKind, Initializer, InitializerItem, Relocation, StaticData, Type, TypeKind,
};

use super::Value;
use super::evaluate::Evaluator;
use crate::parser::Parser;

/// How far into an object its last byte that is not zero may lie.
const DATA_LIMIT: u64 = 1 << 30;
/// An automatic object with fewer stores than this is not worth a copy from constant data.
const COMPACT_MINIMUM: usize = 8;

/// Why an initialiser has no static form.
pub(super) enum Failure {
    NotConstant(ExprId),
    TooLarge(ExprId),
}

/// Zeroes a range of bytes and drops the relocations in it.
fn erase(data: &mut StaticData, offset: u64, size: u64) {
    let len = data.bytes.len() as u64;
    if offset < len {
        data.bytes[offset as usize..(offset + size).min(len) as usize].fill(0);
        let first = data.relocations.partition_point(|relocation| relocation.end() <= offset);
        let end = data.relocations.partition_point(|relocation| relocation.offset < offset + size);
        data.relocations.drain(first..end.max(first));
    }
}

fn bytes_mut(data: &mut StaticData, offset: u64, size: usize) -> &mut [u8] {
    let end = offset as usize + size;
    if data.bytes.len() < end {
        data.bytes.resize(end, 0);
    }
    &mut data.bytes[offset as usize..end]
}

fn relocate(data: &mut StaticData, relocation: Relocation) {
    bytes_mut(data, relocation.offset, relocation.size.into());
    let index = data.relocations.partition_point(|other| other.offset < relocation.offset);
    data.relocations.insert(index, relocation);
}

fn is_zero(value: &Value) -> bool {
    match value {
        Value::Integer(number) => *number == 0,
        Value::Real(real) => real.bits == 0,
        Value::Complex(parts) => parts.iter().all(is_zero),
        Value::Address(..) | Value::Distance(..) => false,
        Value::Bytes(data) => data.relocations.is_empty() && data.bytes.iter().all(|&byte| byte == 0),
    }
}

impl Evaluator<'_> {
    /// `is_outermost` unless it is a part of another evaluation.
    pub(super) fn data(&self, initializer: &Initializer, is_outermost: bool) -> Result<StaticData, Failure> {
        let whole;
        let items = match initializer {
            Initializer::Data(data) => return Ok(data.clone()),
            Initializer::Items(items) => &items[..],
            Initializer::Value(value) => {
                whole = [InitializerItem { offset: 0, bits: None, value: *value, repeat: 1 }];
                &whole
            }
        };
        let mut data = StaticData::default();
        for item in self.in_memory_order(items).iter() {
            if is_outermost {
                self.restart();
            }
            self.write_item(&mut data, item)?;
        }
        Ok(data)
    }

    /// Sorts the stores by offset, so that relocations are appended. Those that overlap keep their order.
    fn in_memory_order<'i>(&self, items: &'i [InitializerItem]) -> Cow<'i, [InitializerItem]> {
        if items.is_sorted_by_key(|item| item.offset) {
            return items.into();
        }
        let mut order: Vec<usize> = (0..items.len()).collect();
        order.sort_by_key(|&index| items[index].offset);
        let (mut group, mut end) = (0, 0);
        let grouped = order.into_iter().map(|index| {
            let item = items[index];
            group += usize::from(item.offset >= end);
            // A packed bit-field can reach one byte further than its type.
            let size = self.unit.types.size_of(self.unit[item.value].ty).unwrap_or(0) * item.repeat;
            end = end.max(item.offset + size + u64::from(item.bits.is_some()));
            (group, index)
        });
        let mut grouped: Vec<(usize, usize)> = grouped.collect();
        grouped.sort_unstable();
        grouped.into_iter().map(|(_, index)| items[index]).collect()
    }

    fn write_item(&self, data: &mut StaticData, item: &InitializerItem) -> Result<(), Failure> {
        let ast::Expr { kind, ty, .. } = self.unit[item.value];
        let size = self.unit.types.size_of(ty).unwrap_or(0);
        let value = match kind {
            ExprKind::String(id) => Value::Bytes(StaticData {
                bytes: self.unit.strings[id][..size as usize].into(),
                relocations: Vec::new(),
            }),
            _ => self.value(item.value).ok_or(Failure::NotConstant(item.value))?,
        };
        let end = item.offset + size * item.repeat;
        let is_zero = is_zero(&value);
        if item.bits.is_none() {
            erase(data, item.offset, size * item.repeat);
        }
        if is_zero && (item.bits.is_none() || item.offset >= data.bytes.len() as u64) {
            return Ok(());
        }
        if end > DATA_LIMIT {
            return Err(Failure::TooLarge(item.value));
        }
        let mut offsets = (0..item.repeat).map(|index| item.offset + index * size);
        let is_written = offsets.all(|offset| self.write(data, offset, item.bits, ty, value.clone()));
        if is_written { Ok(()) } else { Err(Failure::NotConstant(item.value)) }
    }

    /// Returns false if the value has no representation there.
    pub(super) fn write(
        &self,
        data: &mut StaticData,
        offset: u64,
        bits: Option<BitField>,
        ty: Type,
        value: Value,
    ) -> bool {
        let size = self.unit.types.size_of(ty).unwrap_or(0) as usize;
        let number = match (value, self.unit.types.kind(ty)) {
            (Value::Integer(number), _) => number as u128,
            (Value::Real(real), TypeKind::Float(kind)) => real.convert(kind.format()).bits,
            (Value::Complex(parts), TypeKind::Complex(part)) => {
                let [real, imaginary] = *parts;
                return self.write(data, offset, None, part, real)
                    && self.write(data, offset + size as u64 / 2, None, part, imaginary);
            }
            (Value::Address(target, addend), _) if size == 8 && bits.is_none() => {
                relocate(data, Relocation { offset, target, addend, origin: None, size: 8 });
                return true;
            }
            (Value::Distance(label, addend, origin), _) if size <= 8 && bits.is_none() => {
                let (target, origin) = (Address::Label(label), Some(origin));
                relocate(data, Relocation { offset, target, addend, origin, size: size as u8 });
                return true;
            }
            (Value::Bytes(inner), _) => {
                bytes_mut(data, offset, inner.bytes.len()).copy_from_slice(&inner.bytes);
                for relocation in inner.relocations {
                    relocate(data, Relocation { offset: offset + relocation.offset, ..relocation });
                }
                return true;
            }
            _ => return false,
        };
        match bits {
            None if size <= 16 => {
                bytes_mut(data, offset, size).copy_from_slice(&number.to_le_bytes()[..size])
            }
            None if self.is_wide(ty) => {
                let (low, high) = bytes_mut(data, offset, size).split_at_mut(16);
                low.copy_from_slice(&number.to_le_bytes());
                high.fill((number as i128 >> 127) as u8);
            }
            None => return false,
            Some(BitField { shift, width }) => {
                let (shift, width) = (usize::from(shift), usize::from(width));
                let bytes = bytes_mut(data, offset, (shift + width).div_ceil(8));
                for bit in 0..width {
                    let (byte, mask) = (&mut bytes[(shift + bit) / 8], 1 << ((shift + bit) % 8));
                    *byte = if number >> bit.min(127) & 1 == 1 { *byte | mask } else { *byte & !mask };
                }
            }
        }
        true
    }

    /// The value of type `ty` at an offset.
    pub(super) fn read(&self, data: &StaticData, offset: u64, ty: Type) -> Option<Value> {
        let size = self.unit.types.size_of(ty)?;
        let first = data.relocations.partition_point(|relocation| relocation.end() <= offset);
        let end = data.relocations.partition_point(|relocation| relocation.offset < offset + size);
        let relocations = data.relocations.get(first..end)?;
        let bytes = data.bytes.get(offset as usize..).unwrap_or_default();
        let bytes = &bytes[..bytes.len().min(size as usize)];
        if relocations.iter().any(|relocation| relocation.offset < offset || relocation.end() > offset + size)
        {
            return None;
        }
        match (self.unit.types.kind(ty), relocations) {
            (TypeKind::Record(_) | TypeKind::Vector(..), _) => {
                let moved = relocations
                    .iter()
                    .map(|&relocation| Relocation { offset: relocation.offset - offset, ..relocation });
                Some(Value::Bytes(StaticData { bytes: bytes.into(), relocations: moved.collect() }))
            }
            (TypeKind::Complex(part), []) => Some(Value::Complex(Box::new([
                self.read(data, offset, part)?,
                self.read(data, offset + size / 2, part)?,
            ]))),
            (TypeKind::Pointer(_) | TypeKind::Int(_), [relocation])
                if size == 8 && relocation.origin.is_none() =>
            {
                Some(Value::Address(relocation.target, relocation.addend))
            }
            (_, []) => {
                self.scalar(bytes.iter().rev().fold(0, |number, &byte| number << 8 | u128::from(byte)), ty)
            }
            _ => None,
        }
    }
}

impl Parser<'_> {
    /// The initial bytes of an object whose initialiser must be constant.
    pub(crate) fn required_static_data(&mut self, initializer: &Initializer, ty: Type) -> StaticData {
        let mut data = self.evaluator(true).data(initializer, true).unwrap_or_else(|failure| {
            match failure {
                Failure::NotConstant(value) if self.contains_error(value) => {}
                Failure::NotConstant(value) => {
                    self.error(self.span_of(value), "the initializer is not a constant")
                }
                Failure::TooLarge(value) => {
                    self.error(self.span_of(value), "an object's initial data cannot exceed 1 GiB")
                }
            }
            StaticData::default()
        });
        // The elements of a flexible array member count even where they are zero.
        if let Initializer::Items(items) = initializer
            && self.unit.types.record(ty).is_some()
        {
            let end = |item: &InitializerItem| {
                item.offset + self.unit.types.size_of(self.type_of(item.value)).unwrap_or(0) * item.repeat
            };
            let end = items.iter().filter(|item| item.bits.is_none()).map(end).max().unwrap_or(0);
            if end > self.unit.types.size_of(ty).unwrap_or(0) && end <= DATA_LIMIT {
                bytes_mut(&mut data, end, 0);
            }
        }
        data
    }

    /// Turns the many constant stores of an automatic object into data to copy. Data that holds the
    /// address of a variable or function is left as stores, where analyses see the reference.
    pub(crate) fn compact(&self, initializer: Initializer) -> Initializer {
        let Initializer::Items(items) = &initializer else { return initializer };
        let is_dense = |item: &InitializerItem| item.repeat == 1 && item.offset <= 64 * items.len() as u64;
        if items.len() < COMPACT_MINIMUM || !items.iter().all(is_dense) {
            return initializer;
        }
        let only_strings = |data: &StaticData| {
            data.relocations.iter().all(|relocation| matches!(relocation.target, Address::String(_)))
        };
        self.evaluator(false)
            .data(&initializer, true)
            .ok()
            .filter(only_strings)
            .map_or(initializer, Initializer::Data)
    }
}
