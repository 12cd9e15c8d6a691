//! `-fopt-info`: what became of each loop, and the copies and reductions that no clause asked for.

use ast::directive::{
    Capture, Construct, Language, Levels, Loop, Map, Private, Reduction, ReductionOp, ScheduleKind,
};
use ast::{Node, StmtKind, Unit, VariableId};
use source::{Diagnostic, Interner, SourceMap, Span};

/// In order of source position.
pub fn explain(unit: &Unit, names: &Interner, map: &SourceMap) -> Vec<Diagnostic> {
    let mut explainer = Explainer { unit, names, remarks: unit.remarks.clone() };
    for body in unit.functions.values().filter_map(|function| function.body.as_ref()) {
        unit.walk(Node::Stmt(body.statement), &mut |node| {
            if let Node::Stmt(id) = node
                && let StmtKind::Directive(construct) = &unit[id].kind
            {
                explainer.construct(construct, unit[id].span);
            }
            true
        });
    }
    let mut remarks = explainer.remarks;
    remarks.sort_by_key(|(span, _)| map.position(*span).map(|position| (position.file, position.line)));
    let mut seen = hashbrown::HashSet::new();
    remarks.retain(|(span, text)| {
        seen.insert((map.position(*span).map(|position| (position.file, position.line)), text.clone()))
    });
    remarks.into_iter().map(|(span, text)| Diagnostic::remark(span, text)).collect()
}

struct Explainer<'e> {
    unit: &'e Unit,
    names: &'e Interner,
    remarks: Vec<(Span, String)>,
}

impl Explainer<'_> {
    fn name(&self, variable: VariableId) -> Option<&str> {
        Some(self.names.get(self.unit[variable].name?))
    }

    fn list(&mut self, span: Span, what: &str, names: Vec<String>) {
        if !names.is_empty() {
            self.remarks.push((span, format!("implicit {what}{})", names.join(", "))));
        }
    }

    fn construct(&mut self, construct: &Construct, span: Span) {
        let (privates, reductions) = super::uses::copies(construct);
        self.copies(privates, reductions, span);
        match construct {
            Construct::Loop(nest) => self.shared_loop(nest, span),
            Construct::Data { maps, device, .. } => self.maps(maps, device.language, span),
            Construct::Offload(offload) => {
                self.maps(&offload.maps, offload.device.language, span);
                let by_value = offload.captures.iter().filter(|(_, capture)| *capture == Capture::Value);
                let names = by_value
                    .filter_map(|&(variable, _)| self.name(variable).map(String::from))
                    .collect::<Vec<_>>();
                if !names.is_empty() {
                    self.remarks.push((span, format!("passed by value: {}", names.join(", "))));
                }
            }
            _ => {}
        }
    }

    fn copies(&mut self, privates: &[Private], reductions: &[Reduction], span: Span) {
        for (what, first, last) in
            [("private(", false, false), ("firstprivate(", true, false), ("lastprivate(", false, true)]
        {
            let fitting = privates.iter().filter(|private| {
                (private.first, private.last) == (first, last)
                    && private.item.is_implicit
                    && !private.item.text.is_empty()
            });
            self.list(span, what, fitting.map(|private| private.item.text.clone()).collect());
        }
        for reduction in reductions.iter().filter(|reduction| reduction.item.is_implicit) {
            self.list(
                span,
                &format!("reduction({}:", operator(reduction.op)),
                vec![reduction.item.text.clone()],
            );
        }
    }

    fn maps(&mut self, maps: &[Map], language: Language, span: Span) {
        let kinds = [
            (true, true, "copy(", "map(tofrom: "),
            (true, false, "copyin(", "map(to: "),
            (false, true, "copyout(", "map(from: "),
        ];
        for (to, from, acc, omp) in kinds {
            let fitting =
                maps.iter().filter(|map| map.kind.implicit && (map.kind.to, map.kind.from) == (to, from));
            self.list(
                span,
                if language == Language::OpenAcc { acc } else { omp },
                fitting.map(|map| map.item.text.clone()).collect(),
            );
        }
    }

    fn shared_loop(&mut self, nest: &Loop, span: Span) {
        let counters: Vec<_> = nest
            .nest
            .iter()
            .filter_map(|level| self.name(level.counter))
            .map(|name| format!("'{name}'"))
            .collect();
        let Levels { team, thread, lane } = nest.levels;
        let words = if nest.language == Language::OpenAcc {
            ["gangs", "workers", "vector lanes"]
        } else {
            ["teams", "threads", "SIMD lanes"]
        };
        let levels: Vec<_> = [team, thread, lane]
            .into_iter()
            .zip(words)
            .filter_map(|(is_used, word)| is_used.then_some(word))
            .collect();
        let schedule = match nest.schedule.kind {
            _ if !thread => "",
            ScheduleKind::Auto | ScheduleKind::Static => ", statically",
            ScheduleKind::Dynamic | ScheduleKind::Guided => ", dynamically",
            ScheduleKind::Runtime => ", as OMP_SCHEDULE says",
        };
        let is_explained = self.unit.remarks.iter().any(|(other, _)| *other == span);
        let how = match &levels[..] {
            [] if is_explained || counters.is_empty() => return,
            [] => "is sequential".into(),
            _ => {
                let strips =
                    if nest.strips.is_some() { ", with its inner loops moved outside the lanes" } else { "" };
                format!("is shared by {}{schedule}{strips}", levels.join(" and "))
            }
        };
        self.remarks.push((span, format!("loop over {} {how}", counters.join(", "))));
    }
}

fn operator(op: ReductionOp) -> &'static str {
    match op {
        ReductionOp::Add => "+",
        ReductionOp::Multiply => "*",
        ReductionOp::Min => "min",
        ReductionOp::Max => "max",
        ReductionOp::BitAnd => "&",
        ReductionOp::BitOr => "|",
        ReductionOp::BitXor => "^",
        ReductionOp::And => "&&",
        ReductionOp::Or => "||",
        ReductionOp::Declared { .. } => "declared",
    }
}
