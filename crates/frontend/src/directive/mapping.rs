//! Map and data clauses, and how each variable reaches an offloaded region.

use ast::directive::{Capture, Device, Item, Language, Map, MapKind, Offload};
use ast::{ExprId, Node, StmtId, Type, TypeKind, VariableId};
use directives::Clause::{self, *};
use directives::{Leaf, Word};
use source::Span;

use super::clause::{Clauses, ParsedClause};
use super::header::Header;
use super::items::is_behind_pointer;
use super::sharing::WRITING_BACK;
use super::uses::{Use, Uses};
use crate::parser::Parser;

pub(super) const ACC_MAPPING: &[Clause] = &[
    AccCopy,
    AccCopyin,
    AccCopyout,
    AccCreate,
    AccNoCreate,
    AccPresent,
    AccDelete,
    AccHost,
    AccDevice,
    AccDeviceResident,
];

/// The kinds of variable that `default` and `defaultmap` tell apart.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Category {
    Scalar,
    Pointer,
    Aggregate,
}

impl Category {
    /// None stands for all of them.
    pub fn named_in(clause: &ParsedClause) -> Option<Category> {
        clause.allow(&[Word::All]);
        clause.choice(&[
            (Word::Scalar, Self::Scalar),
            (Word::Pointer, Self::Pointer),
            (Word::Aggregate, Self::Aggregate),
        ])
    }
}

pub(super) fn moving(to: bool, from: bool) -> MapKind {
    MapKind { to, from, ..MapKind::default() }
}

fn map_kind(clause: &ParsedClause, leaf: Leaf) -> MapKind {
    let mut kind = match clause.kind {
        AccCopy => moving(true, true),
        AccCopyin | AccDevice | OmpTo => moving(true, false),
        AccCopyout | AccHost | OmpFrom => moving(false, true),
        OmpMap => {
            let (none, both) = (moving(false, false), moving(true, true));
            let types = [
                (Word::To, moving(true, false)),
                (Word::From, moving(false, true)),
                (Word::Tofrom, both),
                (Word::Alloc, none),
                (Word::Storage, none),
                (Word::Release, none),
            ];
            let finalize = clause.has(Word::Delete);
            MapKind { finalize, ..clause.choice(&types).unwrap_or(if finalize { none } else { both }) }
        }
        _ => moving(false, false),
    };
    kind.to &= leaf != Leaf::OmpTargetExitData;
    kind.from &= leaf != Leaf::OmpTargetEnterData;
    kind.always = clause.has(Word::Always);
    kind.in_place = clause.has(Word::Self_);
    kind.present = clause.kind == AccPresent || clause.has(Word::Present);
    kind.no_create = clause.kind == AccNoCreate;
    kind.zero = clause.has(Word::Zero);
    clause.allow(&[Word::Close, Word::Readonly]);
    kind
}

impl Parser<'_> {
    pub(super) fn category(&self, ty: Type) -> Category {
        match self.kind(ty) {
            TypeKind::Pointer(_) => Category::Pointer,
            TypeKind::Array(..) | TypeKind::Record(_) => Category::Aggregate,
            _ => Category::Scalar,
        }
    }

    pub(super) fn check_categories(&mut self, clauses: &[(&ParsedClause, Option<Category>)]) {
        for (index, &(clause, category)) in clauses.iter().enumerate() {
            let overlaps = |&(other, its): &(&ParsedClause, Option<Category>)| {
                other.leaves.iter().any(|leaf| clause.leaves.contains(leaf))
                    && its.zip(category).is_none_or(|(a, b)| a == b)
            };
            if clauses[..index].iter().any(overlaps) {
                self.error(
                    clause.span,
                    format!("'{}' can appear only once for each kind of variable", clause.kind),
                );
            }
        }
    }

    pub(super) fn clause_for_category<'c>(
        &self,
        clauses: &[(&'c ParsedClause, Option<Category>)],
        variable: VariableId,
    ) -> Option<&'c ParsedClause> {
        let category = self.category(self.unit[variable].ty);
        clauses
            .iter()
            .find(|(_, named)| named.is_none_or(|named| named == category))
            .map(|&(clause, _)| clause)
    }

    pub(super) fn device(&mut self, clauses: Clauses, language: Language) -> Device {
        let number = clauses.get(OmpDevice).inspect(|clause| clause.allow(&[Word::DeviceNum]));
        let mut condition: Option<ExprId> = clauses.value(OmpIf).or(clauses.value(AccIf));
        if let Some(clause) = clauses.get(AccSelf) {
            let is_local = clause.values().first().copied().unwrap_or_else(|| self.long(1, clause.span));
            let is_remote = self.unary(Some(ast::UnaryOp::Not), is_local, clause.span);
            condition =
                Some(condition.map_or(is_remote, |other| self.logical(true, other, is_remote, clause.span)));
        }
        if let Some(clause) = clauses.get(OmpDeviceType).filter(|clause| clause.keyword() == Some(Word::Host))
        {
            condition = Some(self.long(0, clause.span));
        }
        if let Some(clause) = number.filter(|clause| clause.has(Word::Ancestor)) {
            if !self.regions.declarations.has_reverse_offload || clauses.leaves != [Leaf::OmpTarget] {
                self.error(
                    clause.span,
                    "'ancestor' needs 'target', and 'requires reverse_offload' before it",
                );
            }
            condition = Some(self.long(0, clause.span));
        }
        let is_required = language == Language::OpenMp && self.regions.declarations.shares_memory;
        Device {
            language,
            number: number.and_then(|clause| clause.values().first().copied()),
            condition,
            queue: self.queue(clauses),
            shares_memory: is_required || self.options.managed_memory,
        }
    }

    /// The items of the map or data clauses of one leaf.
    pub(super) fn explicit_maps(&mut self, clauses: Clauses) -> Vec<Map> {
        let leaf = clauses.leaves[0];
        let is_update = matches!(leaf, Leaf::AccUpdate | Leaf::OmpTargetUpdate);
        let must_be_present = leaf == Leaf::AccUpdate && clauses.get(AccIfPresent).is_none();
        let (finalize, mut maps, mut by_mappers) =
            (clauses.get(AccFinalize).is_some(), Vec::new(), Vec::new());
        for clause in clauses.each(&[ACC_MAPPING, &[AccAttach, AccDetach, OmpMap, OmpTo, OmpFrom]].concat()) {
            let mut kind = map_kind(clause, leaf);
            kind.present |= must_be_present;
            kind.finalize |= finalize;
            let forced = [(clause.has(Word::Alwaysin), true), (clause.has(Word::Alwaysout), false)];
            for item in clause.items() {
                let (mut item, mut kind) = (item.clone(), kind);
                item.binders.splice(..0, self.binders_of(clause.iterators(), clause.span));
                let is_pointer = item.section.is_empty() && self.is_pointer(self.unit[item.base].ty);
                if matches!(clause.kind, AccAttach | AccDetach) {
                    (item, kind.attach) = (self.target_of(&item), true);
                } else if clause.kind == AccPresent && is_pointer && !self.is_on_every_device(item.variable) {
                    // Programs mean the pointer's target, or the pointer itself if they have put it there.
                    (item, kind.present) = (self.target_of(&item), false);
                } else if leaf.info().language == directives::Language::OpenMp
                    && let Some(parts) = self.apply_mapper(&item, kind, clause.mapper)
                {
                    by_mappers.extend(parts);
                    kind = kind.without_motion();
                }
                for (_, to) in forced.iter().filter(|(is_forced, _)| *is_forced) {
                    maps.push(Map {
                        item: item.clone(),
                        kind: MapKind { to: *to, from: !to, always: true, ..kind },
                    });
                }
                match leaf {
                    // Each of these acts, or counts, on its own.
                    Leaf::AccUpdate | Leaf::OmpTargetUpdate | Leaf::AccEnterData | Leaf::AccExitData => {
                        maps.push(Map { item, kind });
                    }
                    _ => self.add_map(&mut maps, item, kind),
                }
            }
        }
        [self.expand_maps(maps, is_update), by_mappers].concat()
    }

    /// Adds a map. An item that is listed twice, as in `copyin(a) copyout(a)`, moves as both say.
    pub(super) fn add_map(&self, maps: &mut Vec<Map>, item: Item, kind: MapKind) {
        let map = Map { item, kind };
        let is_same = |other: &Item| {
            other.variable == map.item.variable && other.text == map.item.text && other.binders.is_empty()
        };
        let is_alike = |other: MapKind| MapKind { to: map.kind.to, from: map.kind.from, ..other } == map.kind;
        match maps.iter_mut().find(|other| is_same(&other.item) && is_alike(other.kind)) {
            Some(Map { kind, .. }) => {
                (kind.to, kind.from) = (kind.to || map.kind.to, kind.from || map.kind.from)
            }
            None => maps.push(map),
        }
    }

    pub(super) fn map_implicitly(
        &mut self,
        maps: &mut Vec<Map>,
        variable: VariableId,
        span: Span,
        kind: MapKind,
    ) -> Capture {
        if !self.is_complete(self.unit[variable].ty) {
            let name = self.variable_name(variable);
            self.error(
                span,
                format!("the size of '{name}' is not known, so a clause must name a section of it"),
            );
        }
        let item = self.whole_item(variable, span);
        self.add_map(maps, item, MapKind { implicit: true, ..kind });
        Capture::Mapped
    }

    /// How a variable reaches the region if some of `items` start from it.
    pub(super) fn capture_by_items<'i>(
        &self,
        items: impl Iterator<Item = &'i Item>,
        variable: VariableId,
    ) -> Option<Capture> {
        let in_variable = items
            .filter(|item| item.variable == variable && !item.is_row)
            .map(|item| !is_behind_pointer(&self.unit, item));
        in_variable.max().map(|is_mapped| if is_mapped { Capture::Mapped } else { Capture::Pointer })
    }

    /// A struct is mapped itself when the clauses name only what its members point to.
    pub(super) fn map_holders(&mut self, maps: &mut Vec<Map>, variable: VariableId, span: Span) {
        let in_variable = |map: &Map| ast::shapes::home(&self.unit, &map.item) == Some((variable, false));
        if self.category(self.unit[variable].ty) == Category::Aggregate && !maps.iter().any(in_variable) {
            self.map_implicitly(maps, variable, span, moving(true, true));
        }
    }

    /// How a scalar or pointer that no clause names reaches the region.
    pub(super) fn capture_by_value(&self, variable: VariableId) -> Capture {
        match self.unit.types.pointee(self.unit[variable].ty) {
            Some(target) if self.unit.types.signature(target).is_none() => Capture::Pointer,
            _ => Capture::Value,
        }
    }

    /// Whether the variable comes from outside the region that `header` offloads.
    pub(super) fn is_captured(&mut self, header: &Header, used: &Use) -> bool {
        if let Some(span) = used.free.filter(|_| self.is_threadprivate(used.variable)) {
            let name = self.variable_name(used.variable);
            self.error(
                span,
                format!("'{name}' is thread-local and cannot be used in '{}'", header.directive),
            );
        }
        !(self.is_own_static(used.variable, header.start) && header.start.precedes(used.variable))
    }

    /// `omp target`
    pub(super) fn target(&mut self, header: &Header, body: StmtId) -> Offload {
        let clauses = header.of(&[Leaf::OmpTarget]);
        let mut maps = self.explicit_maps(clauses);
        for item in
            header.all().peek(&[WRITING_BACK, &[OmpInReduction]].concat()).flat_map(ParsedClause::items)
        {
            if maps.iter().all(|map| map.item.variable != item.variable) {
                self.add_map(&mut maps, item.clone(), MapKind { implicit: true, ..moving(true, true) });
            }
        }
        let named = |kinds| clauses.items(kinds).map(|item| item.variable).collect::<Vec<_>>();
        let (mut by_value, private) = (named(&[OmpFirstprivate]), named(&[OmpPrivate]));
        // Before `has_device_addr`, `is_device_ptr` served for arrays too.
        let (mut on_device, pointers): (Vec<_>, Vec<_>) =
            clauses.items(&[OmpIsDevicePtr]).partition(|item| self.is_array(self.type_of(item.base)));
        on_device.extend(clauses.items(&[OmpHasDeviceAddr]));
        by_value.extend(pointers.iter().map(|item| item.variable));
        let with_category = |clause| (clause, Category::named_in(clause));
        let mut defaults: Vec<_> = clauses.each(&[OmpDefaultmap]).map(with_category).collect();
        self.check_categories(&defaults);
        // `default` speaks where no `defaultmap` does. One that a leaf inside has too is that leaf's.
        let own = clauses.each(&[OmpDefault]).filter(|clause| clause.leaves.len() == 1);
        defaults.extend(own.map(with_category));
        let counters = self.counters_written_back(header, body);
        let mut captures = Vec::new();
        for used in Uses::of(&self.unit, Node::Stmt(body), header.start).iter() {
            let variable = used.variable;
            if !self.is_captured(header, used) {
                continue;
            }
            let capture = match (used.free, self.capture_by_items(maps.iter().map(|map| &map.item), variable))
            {
                (None, _) => Capture::Private,
                (Some(span), Some(capture)) => {
                    self.map_holders(&mut maps, variable, span);
                    capture
                }
                _ if by_value.contains(&variable) => Capture::Value,
                _ if private.contains(&variable) => Capture::Private,
                // An address that the host does not have stays as it is.
                _ if let Some(capture) = self.capture_by_items(on_device.iter().copied(), variable) => {
                    capture
                }
                (Some(span), _) if let Some(capture) = self.declared_capture(&mut maps, variable, span) => {
                    capture
                }
                (Some(span), _) if counters.contains(&variable) => {
                    self.map_implicitly(&mut maps, variable, span, moving(true, true))
                }
                (Some(span), _) => self.capture_by_defaultmap(&defaults, &mut maps, variable, span),
            };
            captures.push((variable, capture));
        }
        Offload { device: self.device(clauses, Language::OpenMp), maps, captures, body }
    }

    fn capture_by_defaultmap(
        &mut self,
        defaults: &[(&ParsedClause, Option<Category>)],
        maps: &mut Vec<Map>,
        variable: VariableId,
        span: Span,
    ) -> Capture {
        let clause =
            self.clause_for_category(defaults, variable).filter(|_| self.unit[variable].name.is_some());
        let kind = match clause.and_then(|clause| Some((clause.keyword()?, clause.span))) {
            Some((Word::Firstprivate, _)) => return Capture::Value,
            Some((Word::Private, _)) => return Capture::Private,
            Some((Word::None, default)) => {
                let name = clause.map_or(String::new(), |clause| clause.kind.to_string());
                self.report_unlisted(variable, span, default, "map or data-sharing", &name);
                return Capture::Private;
            }
            Some((Word::Self_, _)) => MapKind { in_place: true, ..MapKind::default() },
            Some((Word::Alloc | Word::Storage, _)) => moving(false, false),
            Some((Word::To, _)) => moving(true, false),
            Some((Word::From, _)) => moving(false, true),
            Some((Word::Present, _)) => MapKind { present: true, ..MapKind::default() },
            Some((Word::Tofrom | Word::Shared, _)) => moving(true, true),
            _ if self.category(self.unit[variable].ty) == Category::Aggregate => moving(true, true),
            _ => return self.capture_by_value(variable),
        };
        self.map_implicitly(maps, variable, span, kind)
    }
}
