//! What is known of a memory access.

use crate::AliasType;

keywords! {
    pub enum Ordering {
        NotAtomic = "not_atomic",
        Relaxed = "relaxed",
        Acquire = "acquire",
        Release = "release",
        AcquireRelease = "acq_rel",
        SequentiallyConsistent = "seq_cst",
    }
}

record! {
    #[derive(Copy, Default)]
    pub struct Access {
        /// A power of two.
        pub align: u32,
        pub volatile: bool,
        /// The data need not stay in the caches.
        pub streaming: bool,
        pub ordering: Ordering,
        /// Without a tag, the access may alias anything.
        pub tag: Option<AliasTag>,
        /// The access has no dependence across iterations of the loop whose [`crate::LoopHints`] name this
        /// group. Groups are local to a function.
        pub group: Option<u32>,
    }

    /// An access of the scalar type `access`, at `offset` in an object of type `base`, which is `access`
    /// itself or a struct.
    #[derive(Copy)]
    pub struct AliasTag {
        pub base: AliasType,
        pub access: AliasType,
        pub offset: u64,
    }

    /// A type for type-based alias analysis: a struct if it has fields, else a scalar. Every scalar may
    /// alias the one named `char`, and no other. Equal names are the same type in every module.
    pub struct AliasTypeData {
        pub name: String,
        /// In order of offset. They refer to earlier types.
        pub fields: Vec<AliasField>,
    }

    pub struct AliasField {
        pub offset: u64,
        pub ty: AliasType,
    }
}

impl Access {
    pub fn aligned(align: u32) -> Access {
        Access { align, ..Access::default() }
    }

    /// Neither volatile nor atomic.
    pub fn is_plain(&self) -> bool {
        !self.volatile && self.ordering == Ordering::NotAtomic
    }
}
