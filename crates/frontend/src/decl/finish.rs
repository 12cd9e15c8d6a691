//! What can only be settled at the end of the translation unit.

use ast::{
    ArrayLength, Definition, ExprKind, Function, FunctionId, Linkage, Node, Storage, TypeKind, VariableId,
};
use hashbrown::HashSet;
use source::{Span, Symbol};

use crate::parser::Parser;
use crate::scope::Entity;

impl Parser<'_> {
    pub(super) fn finish_unit(&mut self) {
        self.apply_linkage_pragmas();
        for id in self.unit.variables.keys() {
            if self.variable_facts[id].has_linkage {
                self.finish_variable(id);
            }
        }
        let alias_targets = self.check_aliases();
        for id in self.unit.functions.keys() {
            self.function_facts[id].is_used |= alias_targets.contains(&self.symbol_of(id));
            self.finish_function(id);
        }
    }

    fn linkage_mut(&mut self, name: Symbol) -> Option<&mut Linkage> {
        match *self.scopes.linked.get(&name)? {
            Entity::Function(id) => Some(&mut self.unit.functions[id].linkage),
            Entity::Variable(id) => self.static_mut(id).map(|data| &mut data.linkage),
            _ => None,
        }
    }

    fn apply_linkage_pragmas(&mut self) {
        for (name, symbol) in std::mem::take(&mut self.pragmas.renamed) {
            if let Some(linkage) = self.linkage_mut(name).filter(|linkage| linkage.external) {
                linkage.symbol.get_or_insert(symbol);
            }
        }
        for (name, target) in std::mem::take(&mut self.pragmas.weak) {
            if let Some(linkage) = self.linkage_mut(name).filter(|linkage| linkage.external) {
                linkage.weak = true;
                linkage.alias = linkage.alias.or(target);
            } else if let Some(target) = target {
                let text = format!(".weak {0}\n.set {0}, {1}", self.name(name), self.name(target));
                self.unit.assembly.push(text);
                self.linkage_mut(target).into_iter().for_each(|linkage| linkage.used = true);
            }
        }
    }

    fn finish_variable(&mut self, id: VariableId) {
        let ast::Variable { name: Some(name), span, ty, storage: Storage::Static(ref data), .. } =
            self.unit[id]
        else {
            return;
        };
        let is_unused = !data.linkage.external && !data.linkage.used && !self.variable_facts[id].is_used;
        if matches!(data.definition, Definition::Tentative) && !self.is_complete(ty) {
            if let TypeKind::Array(element, _) = self.kind(ty) {
                self.warn(span, "", format!("array '{}' is assumed to have one element", self.name(name)));
                self.unit.variables[id].ty = self.array_of(element, ArrayLength::Fixed(1));
            } else {
                self.error(span, format!("'{}' has the incomplete type {}", self.name(name), self.quote(ty)));
            }
        } else if is_unused && !self.qualifiers_of(ty).contains(ast::Qualifiers::CONST) && !self.is_error(ty)
        {
            self.warn(span, "unused-variable", format!("'{}' is defined but not used", self.name(name)));
        }
    }

    fn symbol_of(&self, id: FunctionId) -> Symbol {
        self.unit[id].linkage.symbol.unwrap_or(self.unit[id].name)
    }

    /// Reports each alias of a symbol that the unit does not define. Returns the aliases' targets.
    fn check_aliases(&mut self) -> HashSet<Symbol> {
        let functions = self.unit.functions.values().map(|f| (f.name, f.span, &f.linkage, f.body.is_some()));
        let variables = self.unit.variables.values().filter_map(|variable| match &variable.storage {
            Storage::Static(data) => Some((
                variable.name?,
                variable.span,
                &data.linkage,
                !matches!(data.definition, Definition::None),
            )),
            _ => None,
        });
        let all: Vec<(Symbol, Span, &Linkage, bool)> = functions.chain(variables).collect();
        let aliases: Vec<_> =
            all.iter().filter_map(|entry| Some((entry.2.alias?, entry.0, entry.1, entry.3))).collect();
        let defined = all.iter().filter(|entry| !aliases.is_empty() && (entry.3 || entry.2.alias.is_some()));
        let defined: HashSet<Symbol> = defined.map(|entry| entry.2.symbol.unwrap_or(entry.0)).collect();
        for &(target, name, span, has_definition) in &aliases {
            if has_definition {
                self.error(span, format!("'{}' is both defined and an alias", self.name(name)));
            } else if target == name || !defined.contains(&target) {
                self.error(
                    span,
                    format!(
                        "'{}' is an alias of the undefined symbol '{}'",
                        self.name(name),
                        self.name(target)
                    ),
                );
            }
        }
        aliases.into_iter().map(|alias| alias.0).collect()
    }

    fn finish_function(&mut self, id: FunctionId) {
        let (facts, function) = (self.function_facts[id], &self.unit[id]);
        let (name, span, attributes) = (function.name, function.span, &function.attributes);
        let is_defined = function.body.is_some() || function.linkage.alias.is_some();
        if function.linkage.external {
            let inline_only = function.body.is_some()
                && match facts.is_gnu_inline {
                    true => facts.is_defined_extern_inline && !facts.has_plain_inline,
                    false => !facts.has_external_declaration,
                };
            if inline_only && facts.is_used {
                self.check_argument_packs(id);
            }
            if inline_only && self.calls_own_symbol(id) {
                self.unit.functions[id].body = None;
            } else {
                self.unit.functions[id].attributes.inline_only = inline_only;
            }
        } else if !is_defined {
            // As with GCC, the linker may still find it.
            self.unit.functions[id].linkage.external = true;
            if facts.is_used && !self.diagnostics.has_errors() {
                self.warn(
                    span,
                    "",
                    format!("static function '{}' is used but never defined", self.name(name)),
                );
            }
        } else {
            let is_kept = function.linkage.used || attributes.constructor.or(attributes.destructor).is_some();
            if !facts.is_used && !is_kept && !attributes.inline {
                self.warn(span, "unused-function", format!("'{}' is defined but not used", self.name(name)));
            }
        }
    }

    /// A body that forwards its variadic arguments is not used. That is right only where a library has the
    /// function too.
    fn check_argument_packs(&mut self, id: FunctionId) {
        let Function { name, span, body: Some(ast::Body { statement, .. }), .. } = self.unit[id] else {
            return;
        };
        if self.map.is_system_header(span) || self.library_type(name).is_some() {
            return;
        }
        let mut pack = None;
        self.unit.walk(Node::Stmt(statement), &mut |node| {
            if let Node::Expr(expr) = node
                && let ExprKind::Builtin { builtin: ast::Builtin::VaArgPack, .. } = self.unit[expr].kind
            {
                pack = Some(self.unit[expr].span);
            }
            pack.is_none()
        });
        if let Some(span) = pack {
            self.error(
                span,
                "'__builtin_va_arg_pack' is implemented only in the system's wrappers of library functions",
            );
        }
    }

    /// The C library's inline wrappers reach the real function through a builtin or an `asm` label. Inlining
    /// such a body would make that call a recursion.
    fn calls_own_symbol(&self, id: FunctionId) -> bool {
        let mut found = false;
        if let Some(body) = self.unit[id].body.as_ref().filter(|_| self.function_facts[id].is_gnu_inline) {
            self.unit.walk(Node::Stmt(body.statement), &mut |node| {
                if let Node::Expr(expr) = node
                    && let ExprKind::Function(callee) = self.unit[expr].kind
                {
                    found |= self.symbol_of(callee) == self.symbol_of(id);
                }
                !found
            });
        }
        found
    }
}
