//! The typed tree of one translation unit: types, layout, declarations, code and directives, as data.
//!
//! The front end has made everything explicit: conversions, loads, array decay, initialiser offsets,
//! static data, and each variable's data-sharing. A unit with errors is never compiled further. This
//! crate knows nothing of parsing or of the IR.

mod builtin;
mod decl;
pub mod directive;
mod expr;
pub mod shapes;
mod stmt;
mod types;
mod walk;

use std::marker::PhantomData;
use std::ops::Index;

pub use builtin::*;
use cranelift_entity::PrimaryMap;
pub use decl::*;
pub use expr::*;
pub use stmt::*;
pub use types::*;
pub use walk::Node;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name);
    )*};
}
ids!(ExprId, StmtId, VariableId, FunctionId, LabelId, StringId, RecordId, EnumId, SignatureId);

/// A run of ids in one of the unit's pools.
#[derive(Clone, Copy, Debug)]
pub struct List<T> {
    start: u32,
    len: u32,
    item: PhantomData<T>,
}

impl<T: Copy> List<T> {
    fn append(pool: &mut Vec<T>, items: &[T]) -> Self {
        let list = List { start: pool.len() as u32, len: items.len() as u32, item: PhantomData };
        pool.extend_from_slice(items);
        list
    }

    fn of(self, pool: &[T]) -> &[T] {
        &pool[self.start as usize..][..self.len as usize]
    }
}

/// Index it with any id or list.
#[derive(Default)]
pub struct Unit {
    pub types: Types,
    pub variables: PrimaryMap<VariableId, Variable>,
    pub functions: PrimaryMap<FunctionId, Function>,
    pub exprs: PrimaryMap<ExprId, Expr>,
    pub stmts: PrimaryMap<StmtId, Stmt>,
    pub labels: PrimaryMap<LabelId, Label>,
    /// String literals as they lie in memory, with their terminators.
    pub strings: PrimaryMap<StringId, Box<[u8]>>,
    /// File-scope `asm`, in order.
    pub assembly: Vec<String>,
    /// What the front end has to say of its own choices, for `-fopt-info`.
    pub remarks: Vec<(source::Span, String)>,
    expr_pool: Vec<ExprId>,
    stmt_pool: Vec<StmtId>,
}

/// How much a unit held at some moment.
#[derive(Clone, Copy)]
pub struct Extent {
    variables: usize,
    exprs: usize,
    stmts: usize,
    pools: [usize; 2],
}

impl Unit {
    pub fn expr_list(&mut self, items: &[ExprId]) -> List<ExprId> {
        List::append(&mut self.expr_pool, items)
    }

    pub fn stmt_list(&mut self, items: &[StmtId]) -> List<StmtId> {
        List::append(&mut self.stmt_pool, items)
    }

    pub fn extent(&self) -> Extent {
        let pools = [self.expr_pool.len(), self.stmt_pool.len()];
        Extent { variables: self.variables.len(), exprs: self.exprs.len(), stmts: self.stmts.len(), pools }
    }

    /// Removes the expressions and statements that are newer than `extent`. It removes the variables too, and
    /// returns their ids, unless a type or a name with linkage may still refer to one.
    pub fn forget_code(&mut self, extent: Extent) -> impl Iterator<Item = VariableId> + use<> {
        fn truncate<K: cranelift_entity::EntityRef, V>(map: &mut PrimaryMap<K, V>, len: usize) {
            let mut values = Vec::from(std::mem::take(map));
            values.truncate(len);
            *map = values.into();
        }
        truncate(&mut self.exprs, extent.exprs);
        truncate(&mut self.stmts, extent.stmts);
        self.expr_pool.truncate(extent.pools[0]);
        self.stmt_pool.truncate(extent.pools[1]);
        let (first, mut end) = (extent.variables, self.variables.len());
        for variable in self.variables.values_mut().skip(first) {
            match &mut variable.storage {
                Storage::Automatic(automatic) => *automatic = Automatic::default(),
                _ => end = first,
            }
        }
        if first < end {
            truncate(&mut self.variables, first);
        }
        (first..end).map(cranelift_entity::EntityRef::new)
    }
}

macro_rules! index {
    ($($id:ty => $output:ty, |$unit:ident, $key:ident| $place:expr;)*) => {$(
        impl Index<$id> for Unit {
            type Output = $output;
            #[inline]
            fn index(&self, $key: $id) -> &$output {
                let $unit = self;
                $place
            }
        }
    )*};
}
index! {
    ExprId => Expr, |unit, id| &unit.exprs[id];
    StmtId => Stmt, |unit, id| &unit.stmts[id];
    VariableId => Variable, |unit, id| &unit.variables[id];
    FunctionId => Function, |unit, id| &unit.functions[id];
    LabelId => Label, |unit, id| &unit.labels[id];
    List<ExprId> => [ExprId], |unit, list| list.of(&unit.expr_pool);
    List<StmtId> => [StmtId], |unit, list| list.of(&unit.stmt_pool);
}
