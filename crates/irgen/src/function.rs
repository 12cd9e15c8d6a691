//! The state of one function's translation, and the function's entry and exits.

use ast::{ExprId, LabelId, Type, Unit, VariableId};
use hashbrown::{HashMap, HashSet};
use ir::{Block, Builder, OpKind, Value};

use crate::directive::Directives;
use crate::local::Cleanup;
use crate::place::{Address, Place};
use crate::stmt::{Exit, Switch};
use crate::symbols::Generator;
use crate::types::Class;

#[derive(Clone, Copy)]
pub enum Rvalue {
    Void,
    Scalar(Value),
    Complex(Value, Value),
    /// Memory that holds the value until the full expression ends or something writes it.
    Aggregate(Address),
}

impl Rvalue {
    pub fn scalar(self) -> Value {
        match self {
            Rvalue::Scalar(value) => value,
            _ => unreachable!("the front end gave a scalar operand another type"),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Binding {
    Memory(Address),
    /// An array length that was taken into a task or an offloaded region.
    Value(Value),
}

pub struct Emitter<'g, 'a> {
    pub generator: &'g mut Generator<'a>,
    pub unit: &'a Unit,
    pub b: Builder,
    /// Automatic variables, and static ones of which a directive has made a copy.
    pub bindings: HashMap<VariableId, Binding>,
    /// The array lengths in scope.
    pub lengths: Vec<VariableId>,
    pub cleanups: Vec<Cleanup>,
    /// Slots whose scope a jump can enter, so that their lifetime markers must go.
    pub bypassed: HashSet<Value>,
    pub labels: HashMap<LabelId, Block>,
    pub has_labels: bool,
    /// How many have been emitted.
    pub labels_passed: usize,
    /// The block that every computed `goto` goes through.
    pub dispatch: Option<Block>,
    pub breaks: Vec<Exit>,
    pub continues: Vec<Exit>,
    pub switches: Vec<Switch>,
    /// The old value and the operand of each update that is being computed.
    pub updates: Vec<(Rvalue, Rvalue)>,
    pub directives: Directives,
    result: Type,
}

impl<'g, 'a> Emitter<'g, 'a> {
    pub fn new(generator: &'g mut Generator<'a>, parameters: &[ir::Type], span: source::Span) -> Self {
        Emitter {
            unit: generator.unit,
            generator,
            b: Builder::new(parameters, span),
            bindings: HashMap::new(),
            lengths: Vec::new(),
            cleanups: Vec::new(),
            bypassed: HashSet::new(),
            labels: HashMap::new(),
            has_labels: false,
            labels_passed: 0,
            dispatch: None,
            breaks: Vec::new(),
            continues: Vec::new(),
            switches: Vec::new(),
            updates: Vec::new(),
            directives: Directives::default(),
            result: Type::VOID,
        }
    }

    pub fn function(
        generator: &'g mut Generator<'a>,
        function: &ast::Function,
        body: &ast::Body,
    ) -> ir::Body {
        let types: Vec<_> =
            generator.function_signature(function).parameters.iter().map(|each| each.ty).collect();
        let mut emitter = Emitter::new(generator, &types, function.span);
        emitter.result =
            emitter.unit.types.signature(function.ty).map_or(Type::VOID, |signature| signature.result);
        emitter.has_labels = !body.labels.is_empty();
        for (index, parameter) in (types.len() - body.parameters.len()..).zip(&body.parameters) {
            emitter.parameter(*parameter, emitter.b.argument(index));
        }
        emitter.statement(body.statement);
        // Their types may have lengths that the body defines.
        for (number, parameter) in (1..).zip(&body.parameters) {
            let (id, span) = (parameter.variable, emitter.unit[parameter.variable].span);
            let address = emitter.variable(id).pointer;
            emitter.describe(id, address, span, Some(number));
        }
        emitter.b.span = body.end;
        if emitter.b.is_open() {
            let is_main = emitter.generator.names.get(function.name) == "main";
            let status = match emitter.generator.class(emitter.result) {
                Class::Scalar(number) if is_main => Rvalue::Scalar(emitter.b.zero(number.ty)),
                _ => Rvalue::Void,
            };
            emitter.leave(status);
        }
        emitter.finish_dispatch(&body.labels);
        emitter.drop_bypassed_lifetimes();
        emitter.b.body
    }

    fn parameter(&mut self, parameter: ast::Parameter, argument: Value) {
        let ty = self.unit[parameter.variable].ty;
        let address = if let Class::Scalar(_) = self.generator.class(parameter.passed_as) {
            let address = self.slot_for(parameter.variable);
            let value = self.cast(Rvalue::Scalar(argument), parameter.passed_as, ty);
            self.store_plain(value, Place::Memory(address), ty);
            address
        } else {
            let passed = self.unit.types.canonical(parameter.passed_as);
            Address::new(argument, self.generator.align(passed))
        };
        self.bindings.insert(parameter.variable, Binding::Memory(address));
    }

    pub fn return_statement(&mut self, value: Option<ExprId>) {
        let value = value.map_or(Rvalue::Void, |value| self.value(value));
        self.leave(value);
    }

    fn leave(&mut self, value: Rvalue) {
        let values = match (self.generator.class(self.result), value) {
            (Class::Scalar(_), Rvalue::Scalar(value)) => vec![value],
            (Class::Scalar(number), _) => vec![self.b.undefined(number.ty)],
            (Class::Void, _) | (_, Rvalue::Void) => Vec::new(),
            (_, value) => {
                let ty = self.unit.types.canonical(self.result).unqualified();
                let result = Address::new(self.b.argument(0), self.generator.align(ty));
                self.store_plain(value, Place::Memory(result), ty);
                Vec::new()
            }
        };
        self.run_cleanups(0);
        self.b.effect(OpKind::Return { values });
    }

    pub fn ty(&self, expr: ExprId) -> Type {
        self.unit[expr].ty
    }

    pub fn error(&mut self, message: impl Into<String>) {
        self.generator.error(self.b.span, message);
    }
}
