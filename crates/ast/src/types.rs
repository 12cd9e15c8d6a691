//! C types and their x86-64 System V layout.

use std::ops::BitOr;

use cranelift_entity::PrimaryMap;
use hashbrown::HashMap;
use source::{Span, Symbol};

use crate::{EnumId, RecordId, SignatureId, VariableId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers(u8);

impl Qualifiers {
    pub const NONE: Self = Self(0);
    pub const CONST: Self = Self(1);
    pub const VOLATILE: Self = Self(2);
    pub const RESTRICT: Self = Self(4);
    pub const ATOMIC: Self = Self(8);
    const BITS: u32 = 4;

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Qualifiers {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A qualified type: an index into [`Types`] with the qualifiers in its low bits. An array's
/// qualifiers are its element's, and stand on the element.
///
/// Types are interned, but a typedef name is an entry of its own, so compare [`Types::canonical`] forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

impl Type {
    pub const ERROR: Type = Type::at(0);
    pub const VOID: Type = Type::at(1);
    pub const BOOL: Type = Type::at(2);
    pub const CHAR: Type = Type::int(IntKind::Char);
    pub const INT: Type = Type::int(IntKind::Int);
    pub const UINT: Type = Type::int(IntKind::UInt);
    /// Also `ptrdiff_t`.
    pub const LONG: Type = Type::int(IntKind::Long);
    /// Also `size_t`.
    pub const ULONG: Type = Type::int(IntKind::ULong);
    pub const FLOAT: Type = Type::float(FloatKind::Float);
    pub const DOUBLE: Type = Type::float(FloatKind::Double);

    const fn at(index: usize) -> Type {
        Type((index as u32) << Qualifiers::BITS)
    }

    pub const fn int(kind: IntKind) -> Type {
        Type::at(3 + kind as usize)
    }

    pub const fn float(kind: FloatKind) -> Type {
        Type::at(3 + IntKind::ALL.len() + kind as usize)
    }

    fn index(self) -> usize {
        (self.0 >> Qualifiers::BITS) as usize
    }

    pub fn qualifiers(self) -> Qualifiers {
        Qualifiers((self.0 & ((1 << Qualifiers::BITS) - 1)) as u8)
    }

    pub fn is(self, qualifiers: Qualifiers) -> bool {
        self.qualifiers().contains(qualifiers)
    }

    /// Adds qualifiers to a type that is no array. [`Types::qualify`] takes any type.
    pub fn with(self, qualifiers: Qualifiers) -> Type {
        Type(self.0 | u32::from(qualifiers.0))
    }

    pub fn unqualified(self) -> Type {
        Type::at(self.index())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntKind {
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Int128,
    UInt128,
}

impl IntKind {
    pub const ALL: [IntKind; 13] = {
        use IntKind::*;
        [Char, SChar, UChar, Short, UShort, Int, UInt, Long, ULong, LongLong, ULongLong, Int128, UInt128]
    };

    pub fn name(self) -> &'static str {
        match self {
            IntKind::Char => "char",
            IntKind::SChar => "signed char",
            IntKind::UChar => "unsigned char",
            IntKind::Short => "short",
            IntKind::UShort => "unsigned short",
            IntKind::Int => "int",
            IntKind::UInt => "unsigned int",
            IntKind::Long => "long",
            IntKind::ULong => "unsigned long",
            IntKind::LongLong => "long long",
            IntKind::ULongLong => "unsigned long long",
            IntKind::Int128 => "__int128",
            IntKind::UInt128 => "unsigned __int128",
        }
    }

    pub fn integer(self) -> Integer {
        use IntKind::*;
        let bits = match self {
            Char | SChar | UChar => 8,
            Short | UShort => 16,
            Int | UInt => 32,
            Long | ULong | LongLong | ULongLong => 64,
            Int128 | UInt128 => 128,
        };
        Integer { bits, signed: matches!(self, Char | SChar | Short | Int | Long | LongLong | Int128) }
    }
}

/// The width and signedness of an integer type. `_Bool` is one unsigned bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Integer {
    pub bits: u16,
    pub signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatKind {
    Float16,
    Float,
    Float32,
    Float32x,
    Double,
    Float64,
    Float64x,
    LongDouble,
    Float128,
}

/// How a floating type is represented, in order of precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FloatFormat {
    Half,
    Single,
    Double,
    X87,
    Quad,
}

impl FloatKind {
    /// In order of rank in the usual arithmetic conversions.
    pub const ALL: [FloatKind; 9] = {
        use FloatKind::*;
        [Float16, Float, Float32, Float32x, Double, Float64, Float64x, LongDouble, Float128]
    };

    pub fn format(self) -> FloatFormat {
        match self {
            FloatKind::Float16 => FloatFormat::Half,
            FloatKind::Float | FloatKind::Float32 => FloatFormat::Single,
            FloatKind::Double | FloatKind::Float64 | FloatKind::Float32x => FloatFormat::Double,
            FloatKind::LongDouble | FloatKind::Float64x => FloatFormat::X87,
            FloatKind::Float128 => FloatFormat::Quad,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayLength {
    Fixed(u64),
    /// `[]`.
    Unknown,
    /// `[*]`, or any variable length in a prototype that is no definition.
    Unspecified,
    /// Held in a hidden [`crate::Storage::Length`] variable, set where the declarator is evaluated.
    Variable(VariableId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// Stands for a type that was diagnosed, and fits everywhere.
    Error,
    Void,
    Bool,
    Int(IntKind),
    BitInt(Integer),
    Float(FloatKind),
    /// Of a floating or, as GNU C allows, an integer type.
    Complex(Type),
    Pointer(Type),
    NullPointer,
    Array(Type, ArrayLength),
    Vector(Type, u16),
    Function(SignatureId),
    Record(RecordId),
    Enum(EnumId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    /// Adjusted and unqualified. Empty without a prototype.
    pub parameters: Vec<Type>,
    pub variadic: bool,
    pub prototype: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub name: Option<Symbol>,
    pub span: Span,
    pub is_union: bool,
    pub complete: bool,
    /// Unnamed bit-fields and anonymous structs and unions are fields without a name.
    pub fields: Vec<Field>,
    pub size: u64,
    pub align: u32,
    pub may_alias: bool,
    /// The front end passes the first member in its place.
    pub transparent: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: Option<Symbol>,
    pub span: Span,
    pub ty: Type,
    /// In bytes. For a bit-field, the byte that holds its first bit.
    pub offset: u64,
    /// The alignment that the field was laid out with.
    pub align: u32,
    pub bits: Option<BitField>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    /// The first bit within its byte, below 8.
    pub shift: u8,
    pub width: u16,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: Option<Symbol>,
    pub span: Span,
    pub complete: bool,
    pub underlying: Type,
    pub enumerators: Vec<(Symbol, i128)>,
}

/// A typedef name, or a type that attributes have changed.
#[derive(Clone, Copy, Debug)]
pub struct Alias {
    pub name: Option<Symbol>,
    pub of: Type,
    /// Replaces the type's own alignment.
    pub align: Option<u32>,
    pub may_alias: bool,
}

struct Entry {
    kind: TypeKind,
    canonical: Type,
    alias: Option<Alias>,
}

pub struct Types {
    entries: Vec<Entry>,
    interned: HashMap<TypeKind, Type>,
    signatures: PrimaryMap<SignatureId, Signature>,
    interned_signatures: HashMap<Signature, SignatureId>,
    pub records: PrimaryMap<RecordId, Record>,
    pub enums: PrimaryMap<EnumId, Enum>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Types {
            entries: Vec::new(),
            interned: HashMap::new(),
            signatures: PrimaryMap::new(),
            interned_signatures: HashMap::new(),
            records: PrimaryMap::new(),
            enums: PrimaryMap::new(),
        };
        let first = [TypeKind::Error, TypeKind::Void, TypeKind::Bool].into_iter();
        for kind in first.chain(IntKind::ALL.map(TypeKind::Int)).chain(FloatKind::ALL.map(TypeKind::Float)) {
            types.intern(kind);
        }
        types
    }
}

impl Types {
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        if let Some(&ty) = self.interned.get(&kind) {
            return ty;
        }
        let plain = match kind {
            TypeKind::Complex(part) => TypeKind::Complex(self.canonical(part)),
            TypeKind::Pointer(to) => TypeKind::Pointer(self.canonical(to)),
            TypeKind::Array(element, length) => TypeKind::Array(self.canonical(element), length),
            TypeKind::Vector(element, count) => TypeKind::Vector(self.canonical(element), count),
            TypeKind::Function(id) => {
                let mut signature = self.signatures[id].clone();
                for ty in signature.parameters.iter_mut().chain([&mut signature.result]) {
                    *ty = self.canonical(*ty);
                }
                TypeKind::Function(self.intern_signature(signature))
            }
            _ => kind,
        };
        let canonical = (plain != kind).then(|| self.intern(plain));
        let ty = Type::at(self.entries.len());
        self.entries.push(Entry { kind, canonical: canonical.unwrap_or(ty), alias: None });
        self.interned.insert(kind, ty);
        ty
    }

    /// The type of this kind, if the unit has named it.
    pub fn find(&self, kind: TypeKind) -> Option<Type> {
        self.interned.get(&kind).copied()
    }

    fn intern_signature(&mut self, signature: Signature) -> SignatureId {
        let signatures = &mut self.signatures;
        *self.interned_signatures.entry(signature).or_insert_with_key(|key| signatures.push(key.clone()))
    }

    pub fn pointer(&mut self, to: Type) -> Type {
        self.intern(TypeKind::Pointer(to))
    }

    pub fn function(&mut self, signature: Signature) -> Type {
        let id = self.intern_signature(signature);
        self.intern(TypeKind::Function(id))
    }

    /// A new name for `alias.of`, with its qualifiers and whatever attributes it already had.
    pub fn add_alias(&mut self, mut alias: Alias) -> Type {
        let Entry { kind, canonical, alias: inner } = self.entries[alias.of.index()];
        if let Some(inner) = inner {
            alias.align = alias.align.or(inner.align);
            alias.may_alias |= inner.may_alias;
        }
        self.entries.push(Entry { kind, canonical, alias: Some(alias) });
        Type::at(self.entries.len() - 1).with(alias.of.qualifiers())
    }

    pub fn qualify(&mut self, ty: Type, qualifiers: Qualifiers) -> Type {
        match self.kind(ty) {
            TypeKind::Array(element, length) if qualifiers != Qualifiers::NONE => {
                let element = self.qualify(element, qualifiers);
                let array = self.intern(TypeKind::Array(element, length));
                match self.alias(ty) {
                    Some(&alias) => self.add_alias(Alias { name: None, of: array, ..alias }),
                    None => array,
                }
            }
            _ => ty.with(qualifiers),
        }
    }

    /// What the type is, whatever its name.
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.entries[ty.index()].kind
    }

    #[inline]
    pub fn alias(&self, ty: Type) -> Option<&Alias> {
        self.entries[ty.index()].alias.as_ref()
    }

    /// The type without typedef names at any depth.
    #[inline]
    pub fn canonical(&self, ty: Type) -> Type {
        self.entries[ty.index()].canonical.with(ty.qualifiers())
    }

    /// The signature of a function type.
    #[inline]
    pub fn signature(&self, ty: Type) -> Option<&Signature> {
        match self.kind(ty) {
            TypeKind::Function(id) => Some(&self.signatures[id]),
            _ => None,
        }
    }

    #[inline]
    pub fn record(&self, ty: Type) -> Option<&Record> {
        match self.kind(ty) {
            TypeKind::Record(id) => Some(&self.records[id]),
            _ => None,
        }
    }

    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Pointer(to) => Some(to),
            _ => None,
        }
    }

    /// The type that is left when every array dimension is taken away.
    pub fn innermost_element(&self, mut ty: Type) -> Type {
        while let TypeKind::Array(element, _) = self.kind(ty) {
            ty = element;
        }
        ty
    }

    #[inline]
    pub fn integer(&self, ty: Type) -> Option<Integer> {
        match self.kind(ty) {
            TypeKind::Bool => Some(Integer { bits: 1, signed: false }),
            TypeKind::Int(kind) => Some(kind.integer()),
            TypeKind::BitInt(integer) => Some(integer),
            TypeKind::Enum(id) => self.integer(self.enums[id].underlying),
            _ => None,
        }
    }

    #[inline]
    pub fn float(&self, ty: Type) -> Option<FloatFormat> {
        match self.kind(ty) {
            TypeKind::Float(kind) => Some(kind.format()),
            _ => None,
        }
    }

    /// The size in bytes; none if the type is incomplete or of variable length. `void` and functions
    /// have size 1, as in GNU C.
    pub fn size_of(&self, ty: Type) -> Option<u64> {
        Some(match self.kind(ty) {
            TypeKind::Error | TypeKind::Void | TypeKind::Bool | TypeKind::Function(_) => 1,
            TypeKind::Int(kind) => u64::from(kind.integer().bits / 8),
            TypeKind::BitInt(Integer { bits: bits @ ..=64, .. }) => {
                u64::from(bits.div_ceil(8).next_power_of_two())
            }
            TypeKind::BitInt(Integer { bits, .. }) => u64::from(bits.div_ceil(64)) * 8,
            TypeKind::Float(kind) => match kind.format() {
                FloatFormat::Half => 2,
                FloatFormat::Single => 4,
                FloatFormat::Double => 8,
                FloatFormat::X87 | FloatFormat::Quad => 16,
            },
            TypeKind::Complex(part) => 2 * self.size_of(part)?,
            TypeKind::Pointer(_) | TypeKind::NullPointer => 8,
            TypeKind::Array(element, ArrayLength::Fixed(length)) => {
                self.size_of(element)?.checked_mul(length)?
            }
            TypeKind::Array(..) => return None,
            TypeKind::Vector(element, count) => self.size_of(element)? * u64::from(count),
            TypeKind::Record(id) => self.records[id].complete.then_some(self.records[id].size)?,
            TypeKind::Enum(id) => {
                self.size_of(self.enums[id].complete.then_some(self.enums[id].underlying)?)?
            }
        })
    }

    pub fn align_of(&self, ty: Type) -> u32 {
        if let Some(align) = self.alias(ty).and_then(|alias| alias.align) {
            return align;
        }
        let size = || self.size_of(ty).unwrap_or(1);
        let natural = match self.kind(ty) {
            TypeKind::Complex(part) | TypeKind::Array(part, _) => self.align_of(part),
            TypeKind::Record(id) => self.records[id].align.max(1),
            TypeKind::BitInt(_) => size().min(8) as u32,
            _ => size() as u32,
        };
        match ty.is(Qualifiers::ATOMIC).then(size) {
            Some(size @ (2 | 4 | 8 | 16)) => natural.max(size as u32),
            _ => natural,
        }
    }
}
