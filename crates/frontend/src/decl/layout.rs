//! Where a record's members lie, as GCC places them on x86-64 System V.

use ast::{BitField, Field, Type, Types};
use source::{Span, Symbol};

pub(super) struct Member {
    pub(super) name: Option<Symbol>,
    pub(super) span: Span,
    pub(super) ty: Type,
    pub(super) width: Option<u16>,
    /// From `_Alignas` or `aligned`.
    pub(super) align: Option<u32>,
    pub(super) is_packed: bool,
}

pub(super) struct Rules {
    pub(super) is_union: bool,
    pub(super) is_packed: bool,
    /// From `aligned`.
    pub(super) align: Option<u32>,
    /// From `#pragma pack`.
    pub(super) pack: Option<u32>,
}

pub(super) struct Layout {
    pub(super) fields: Vec<Field>,
    pub(super) size: u128,
    pub(super) align: u32,
}

pub(super) fn lay_out(types: &Types, members: &[Member], rules: &Rules) -> Layout {
    let round_up = |bit: u128, align: u32| bit.next_multiple_of(u128::from(align) * 8);
    let capped = |align: u32| rules.pack.map_or(align, |pack| align.min(pack));
    let mut fields = Vec::with_capacity(members.len());
    // Both in bits.
    let (mut next, mut end) = (0u128, 0u128);
    let mut record_align = rules.align.unwrap_or(1);
    for member in members {
        let is_packed = member.is_packed || rules.is_packed;
        let natural = types.align_of(member.ty);
        let type_bits = u128::from(types.size_of(member.ty).unwrap_or(0)) * 8;
        let asked = member.align.unwrap_or(1);
        let mut align = capped(asked.max(if is_packed { 1 } else { natural }));
        let mut start = if rules.is_union { 0 } else { next };
        match member.width {
            None => start = round_up(start, align),
            // Packing does not affect it.
            Some(0) => start = round_up(start, natural.max(asked)),
            Some(width) => {
                if member.align.is_some() {
                    start = round_up(start, capped(asked));
                }
                // Unless packed, a bit-field spans no more units of its type's alignment than the type does.
                let unit = u128::from(natural) * 8;
                let straddles = (start % unit + u128::from(width)).div_ceil(unit) > type_bits / unit;
                if straddles && !is_packed && rules.pack.is_none() {
                    start = round_up(start, natural);
                }
                if rules.pack.is_some() {
                    align = capped(asked.max(natural));
                }
            }
        }
        if member.width.is_none() || member.name.is_some() {
            record_align = record_align.max(align);
        }
        next = start + member.width.map_or(type_bits, u128::from);
        end = end.max(next);
        let bits = member.width.map(|width| BitField { shift: (start % 8) as u8, width });
        fields.push(Field {
            name: member.name,
            span: member.span,
            ty: member.ty,
            offset: (start / 8) as u64,
            align,
            bits,
        });
    }
    Layout { fields, size: round_up(end, record_align) / 8, align: record_align }
}
