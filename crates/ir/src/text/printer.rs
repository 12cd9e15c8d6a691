//! Printing a module. Values and blocks are numbered in order of appearance.

use std::fmt::{Display, Write};

use cranelift_entity::SecondaryMap;

use super::Text;
use crate::{Block, Body, Definition, Module, Region, Symbol, SymbolId, Type, Value, ValueKind};

pub fn print(module: &Module) -> String {
    let empty = Body::default();
    let mut printer = Printer {
        module,
        body: &empty,
        out: String::new(),
        depth: 0,
        values: SecondaryMap::new(),
        blocks: SecondaryMap::new(),
    };
    for text in &module.assembly {
        printer.write("assembly ");
        text.print(&mut printer);
        printer.write("\n");
    }
    for (id, data) in module.alias_types.iter() {
        printer.write(format_args!("alias_type !{} ", id.as_u32()));
        data.print(&mut printer);
        printer.write("\n");
    }
    for (id, symbol) in module.symbols() {
        printer.symbol(id, symbol);
    }
    printer.out
}

pub(crate) struct Printer<'a> {
    pub module: &'a Module,
    body: &'a Body,
    out: String,
    depth: usize,
    values: SecondaryMap<Value, u32>,
    blocks: SecondaryMap<Block, u32>,
}

impl<'a> Printer<'a> {
    pub fn write(&mut self, text: impl Display) {
        write!(self.out, "{text}").expect("a string takes any text");
    }

    pub fn string(&mut self, bytes: &[u8]) {
        self.out.push('"');
        for &byte in bytes {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => self.out.push(byte.into()),
                _ => self.write(format_args!("\\{byte:02X}")),
            }
        }
        self.out.push('"');
    }

    fn separate(&mut self, first: &mut bool) {
        if !std::mem::take(first) {
            self.write(", ");
        }
    }

    pub fn list(&mut self, open: &str, items: &[impl Text], close: &str) {
        self.write(open);
        let first = &mut true;
        for item in items {
            self.separate(first);
            item.print(self);
        }
        self.write(close);
    }

    pub fn named<T: Text + PartialEq>(&mut self, first: &mut bool, name: &str, value: &T) {
        if T::absent().as_ref() != Some(value) {
            self.separate(first);
            self.write(name);
            value.print_named(self);
        }
    }

    pub fn operand(&mut self, first: &mut bool, value: &impl Text) {
        self.write(if std::mem::take(first) { " " } else { ", " });
        value.print(self);
    }

    /// Prints ` <…>` around what `fields` prints, unless that is nothing.
    pub fn attributes(&mut self, fields: impl FnOnce(&mut Self, &mut bool)) {
        let (start, mut empty) = (self.out.len(), true);
        self.write(" <");
        fields(self, &mut empty);
        if empty { self.out.truncate(start) } else { self.write(">") }
    }

    pub fn result_types(&mut self, types: &[Type]) {
        if !types.is_empty() {
            self.list(" : ", types, "");
        }
    }

    fn symbol(&mut self, id: SymbolId, symbol: &'a Symbol) {
        self.write(match symbol.definition {
            Definition::Function(_) => "function ",
            Definition::Variable(_) => "variable ",
            Definition::Alias(_) => "alias ",
        });
        id.print(self);
        self.write(" ");
        symbol.link.print(self);
        self.write(" ");
        match &symbol.definition {
            Definition::Alias(target) => target.print(self),
            Definition::Variable(variable) => variable.print(self),
            Definition::Function(function) => {
                function.signature.print(self);
                self.write(" ");
                function.attributes.print(self);
                if let Some(body) = &function.body {
                    self.body = body;
                    self.number(Body::ROOT, &mut 0, &mut 0);
                    Body::ROOT.print(self);
                }
            }
        }
        self.write("\n");
    }

    fn number(&mut self, region: Region, values: &mut u32, blocks: &mut u32) {
        let body = self.body;
        let next = |counter: &mut u32| std::mem::replace(counter, *counter + 1);
        for &block in &body.regions[region] {
            self.blocks[block] = next(blocks);
            for &argument in &body.blocks[block].arguments {
                self.values[argument] = next(values);
            }
            for op in body.blocks[block].ops.iter().map(|&op| &body.ops[op]) {
                for result in op.results() {
                    self.values[result] = next(values);
                }
                if let Some(inner) = op.kind.region() {
                    self.number(inner, values, blocks);
                }
            }
        }
    }

    fn new_line(&mut self) {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n("  ", self.depth));
    }

    fn block(&mut self, block: Block) {
        let body = self.body;
        let data = &body.blocks[block];
        self.new_line();
        block.print(self);
        for (index, argument) in data.arguments.iter().enumerate() {
            self.write(if index == 0 { "(" } else { ", " });
            argument.print(self);
            self.write(format_args!(": {}", body.ty(*argument)));
        }
        self.write(if data.arguments.is_empty() { "" } else { ")" });
        if let Some(label) = data.label {
            self.write(format_args!(" label {label}"));
        }
        self.write(":");
        self.depth += 1;
        for op in data.ops.iter().map(|&op| &body.ops[op]) {
            self.new_line();
            let results: Vec<Value> = op.results().collect();
            self.list("", &results, if results.is_empty() { "" } else { " = " });
            op.kind.print(self, &results.iter().map(|&result| body.ty(result)).collect::<Vec<_>>());
        }
        self.depth -= 1;
    }

    pub(super) fn region(&mut self, region: Region) {
        self.write(" {");
        for &block in &self.body.regions[region] {
            self.block(block);
        }
        self.new_line();
        self.write("}");
    }

    pub(super) fn block_name(&mut self, block: Block) {
        let number = self.blocks[block];
        self.write(format_args!("^bb{number}"));
    }

    pub(super) fn symbol_name(&mut self, symbol: SymbolId) {
        let name = &self.module[symbol].name;
        self.write("@");
        if !name.is_empty() && name.bytes().all(super::parser::is_word_byte) {
            self.write(name);
        } else {
            name.print(self);
        }
    }

    pub(super) fn value(&mut self, value: Value) {
        let ty = self.body.ty(value);
        match self.body.values[value].kind {
            ValueKind::Result(_) | ValueKind::Argument(_) => {
                let number = self.values[value];
                self.write(format_args!("%{number}"));
            }
            ValueKind::Constant(bits) if ty.is_float() || ty.bits() > 64 => {
                self.write(format_args!("{ty} {bits:#x}"))
            }
            ValueKind::Constant(bits) if ty.bits() == 1 => self.write(format_args!("{ty} {bits}")),
            ValueKind::Constant(bits) => {
                self.write(format_args!("{ty} {}", crate::fold::signed(bits, ty.bits())))
            }
            ValueKind::Undefined => self.write(format_args!("{ty} undefined")),
            ValueKind::Symbol(symbol) => self.symbol_name(symbol),
            ValueKind::Label(label) => self.write(format_args!("label {label}")),
        }
    }
}
