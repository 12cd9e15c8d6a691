//! The types of values. Aggregates are no values: they live in memory and travel by address.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// Of this many bits, with no signedness.
    Int(u16),
    F16,
    F32,
    F64,
    F80,
    F128,
    Ptr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub scalar: Scalar,
    /// Zero unless this is a vector.
    pub lanes: u16,
}

impl Type {
    pub const I1: Type = Type::int(1);
    pub const I8: Type = Type::int(8);
    pub const I16: Type = Type::int(16);
    pub const I32: Type = Type::int(32);
    pub const I64: Type = Type::int(64);
    pub const I128: Type = Type::int(128);
    pub const F16: Type = Type::of(Scalar::F16);
    pub const F32: Type = Type::of(Scalar::F32);
    pub const F64: Type = Type::of(Scalar::F64);
    pub const F80: Type = Type::of(Scalar::F80);
    pub const F128: Type = Type::of(Scalar::F128);
    pub const PTR: Type = Type::of(Scalar::Ptr);

    pub const fn of(scalar: Scalar) -> Type {
        Type { scalar, lanes: 0 }
    }

    pub const fn int(bits: u16) -> Type {
        Type::of(Scalar::Int(bits))
    }

    pub const fn with_lanes(self, lanes: u16) -> Type {
        Type { scalar: self.scalar, lanes }
    }

    pub fn element(self) -> Type {
        self.with_lanes(0)
    }

    pub fn is_vector(self) -> bool {
        self.lanes != 0
    }

    /// Whether this is an integer or a vector of them.
    pub fn is_int(self) -> bool {
        matches!(self.scalar, Scalar::Int(_))
    }

    /// Whether this is a floating type or a vector of one.
    pub fn is_float(self) -> bool {
        !matches!(self.scalar, Scalar::Int(_) | Scalar::Ptr)
    }

    /// The width of one element.
    pub fn bits(self) -> u16 {
        match self.scalar {
            Scalar::Int(bits) => bits,
            Scalar::F16 => 16,
            Scalar::F32 => 32,
            Scalar::F64 | Scalar::Ptr => 64,
            Scalar::F80 => 80,
            Scalar::F128 => 128,
        }
    }

    /// The bytes that a slot for this type takes, which is also its alignment.
    pub fn size(self) -> u64 {
        (u64::from(self.bits()) * u64::from(self.lanes.max(1))).div_ceil(8).next_power_of_two()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.scalar {
            _ if self.is_vector() => write!(out, "vector<{} x {}>", self.lanes, self.element()),
            Scalar::Int(bits) => write!(out, "i{bits}"),
            Scalar::Ptr => write!(out, "ptr"),
            _ => write!(out, "f{}", self.bits()),
        }
    }
}
