//! The constructs around the code being parsed, and which may be nested in which.

use ast::VariableId;
use ast::directive::Item;
use directives::Leaf::{self, *};
use directives::{Clause, Language, Word};
use source::{Diagnostic, Span, Symbol};

use super::clause::{Argument, ParsedClause};
use super::header::Header;
use super::levels::NamedLevels;
use super::mapping::{ACC_MAPPING, Category};
use super::sharing::{COPYING, PendingTask};
use super::uses::Mark;
use crate::parser::Parser;

/// One leaf of a directive, with the code that it applies to.
pub(super) struct Region {
    pub leaf: Leaf,
    pub span: Span,
    pub parent: Option<usize>,
    /// Variables declared after this belong to the region.
    pub start: Mark,
    /// The variables from outside of which it has copies.
    pub private: Vec<VariableId>,
    pub detail: Detail,
}

/// What constructs nested in a region need to know of it.
pub(super) enum Detail {
    None,
    Critical(Option<Symbol>),
    /// With whether it has `ordered(n)`, unless its line has an error.
    OrderedLoop(Option<bool>),
    /// A loop with `order(concurrent)`.
    Concurrent,
    /// With its `simdlen`, or 1.
    Simd(i128),
    /// A `parallel` whose `default` makes the variables of these categories private, unless they are `shared`.
    CopiesByDefault {
        categories: Vec<Option<Category>>,
        shared: Vec<VariableId>,
    },
    AccData {
        items: Vec<Item>,
        device_pointers: Vec<VariableId>,
        default: Option<Word>,
        queue: Option<ast::ExprId>,
    },
    AccLoop(NamedLevels),
}

/// The regions of the outermost directive that is being parsed, in source order. They are kept until it
/// ends, because some attributes depend on what comes later.
#[derive(Default)]
pub(crate) struct Regions {
    pub(super) all: Vec<Region>,
    pub(super) current: Option<usize>,
    /// The variables that stand for members in `private`, `firstprivate` and `reduction`, with those members.
    pub(super) stand_ins: Vec<(VariableId, ast::ExprId)>,
    pub(super) tasks: Vec<PendingTask>,
    pub(super) declarations: super::device::Declarations,
    pub(super) automatic: super::auto::Pending,
}

impl Regions {
    /// The region `from` and those around it, innermost first.
    pub(super) fn outwards(&self, from: Option<usize>) -> impl Iterator<Item = &Region> {
        std::iter::successors(from.map(|index| &self.all[index]), |region| Some(&self.all[region.parent?]))
    }

    pub(super) fn enclosing(&self) -> impl Iterator<Item = &Region> {
        self.outwards(self.current)
    }

    /// The enclosing regions that the same team of threads runs.
    pub(super) fn closely_enclosing(&self) -> impl Iterator<Item = &Region> {
        self.enclosing().take_while(|region| !matches!(region.leaf, OmpParallel | OmpTarget))
    }

    pub(super) fn is_ordered(&self, region: usize) -> bool {
        matches!(self.all[region].detail, Detail::OrderedLoop(_))
    }

    pub(super) fn acc_compute(&self) -> Option<&Region> {
        self.enclosing().find(|region| is_acc_compute(region.leaf))
    }

    /// Whether the innermost compute construct is inside another.
    pub(super) fn is_in_nested_compute(&self) -> bool {
        self.enclosing().filter(|region| is_acc_compute(region.leaf)).nth(1).is_some()
    }

    /// Why `header` cannot stand here, and the region that forbids it.
    fn obstacle(&self, header: &Header) -> Option<(&Region, &'static str)> {
        let leaf = header.directive.outermost();
        let parent = self.enclosing().next()?;
        let among = |leaves: &[Leaf]| self.closely_enclosing().find(|region| leaves.contains(&region.leaf));
        let has = |kind| header.clauses.iter().any(|clause| clause.kind == kind);
        let closely = |region| (region, "cannot be closely nested in");
        let is_device_directive = matches!(
            leaf,
            OmpTarget | OmpTargetData | OmpTargetEnterData | OmpTargetExitData | OmpTargetUpdate
        ) || (leaf.info().language == Language::OpenAcc
            && !matches!(leaf, AccLoop | AccAtomic | AccCache)
            && !is_acc_compute(leaf));
        let is_offloaded =
            |region: &&Region| matches!(region.leaf, OmpTarget | AccParallel | AccSerial | AccKernels);
        if let Some(region) = self.enclosing().find(is_offloaded) {
            let is_foreign = region.leaf.info().language != leaf.info().language;
            let is_reverse = leaf == OmpTarget
                && header.all().peek(&[Clause::OmpDevice]).any(|clause| clause.has(Word::Ancestor));
            if (is_device_directive && !is_reverse) || (is_foreign && !matches!(leaf, OmpAtomic | AccAtomic))
            {
                let is_undefined = !is_foreign && leaf.info().language == Language::OpenMp;
                return Some((
                    region,
                    if is_undefined {
                        "has no defined meaning inside"
                    } else {
                        "is not supported yet inside"
                    },
                ));
            }
        }
        let fits_parent = match parent.leaf {
            OmpAtomic | AccAtomic => false,
            OmpSimd => matches!(leaf, OmpAtomic | OmpSimd | OmpLoop) || has(Clause::OmpSimdLevel),
            _ if matches!(parent.detail, Detail::Concurrent) => {
                matches!(leaf, OmpAtomic | OmpSimd | OmpLoop | OmpParallel)
            }
            OmpLoop => matches!(leaf, OmpAtomic | OmpSimd | OmpLoop | OmpParallel),
            OmpTeams => matches!(leaf, OmpAtomic | OmpDistribute | OmpLoop | OmpParallel),
            _ => true,
        };
        if !fits_parent {
            return Some(closely(parent));
        }
        const EXCLUSIVE: [Leaf; 3] = [OmpCritical, OmpOrdered, OmpTask];
        const WORKSHARING: [Leaf; 5] = [OmpFor, OmpSections, OmpSingle, OmpLoop, OmpTaskloop];
        match leaf {
            OmpFor | OmpSections | OmpSingle | OmpScope | OmpBarrier => {
                among(&WORKSHARING).or(among(&EXCLUSIVE)).or(among(&[OmpMasked, OmpMaster])).map(closely)
            }
            OmpMasked | OmpMaster => among(&WORKSHARING).or(among(&[OmpTask])).map(closely),
            OmpOrdered if has(Clause::OmpSimdLevel) && !has(Clause::OmpThreadsLevel) => None,
            OmpOrdered => among(&EXCLUSIVE).map(closely).or_else(|| {
                let binding =
                    self.enclosing().find(|it| matches!(it.leaf, OmpFor | OmpParallel | OmpTarget))?;
                let is_ordered = matches!(binding.detail, Detail::OrderedLoop(crosses) if crosses != Some(true) || has(Clause::OmpDoacross));
                (!is_ordered).then_some((binding, "needs a loop with an 'ordered' clause, and is nested in"))
            }),
            OmpCritical => {
                let is_same = |region: &&Region| matches!(region.detail, Detail::Critical(name) if name == critical_name(header));
                self.enclosing().find(is_same).map(|region| (region, "would wait forever inside the same"))
            }
            OmpTeams if parent.leaf != OmpTarget => Some((parent, "can be nested only in 'target', not in")),
            OmpDistribute if parent.leaf != OmpTeams => {
                Some((parent, "can be nested only in 'teams', not in"))
            }
            _ => None,
        }
    }
}

pub(super) fn is_acc_compute(leaf: Leaf) -> bool {
    matches!(leaf, AccParallel | AccSerial | AccKernels)
}

pub(super) fn critical_name(header: &Header) -> Option<Symbol> {
    if let Argument::Name(name, _) = header.argument { Some(name) } else { None }
}

impl Parser<'_> {
    /// Whether the directive may stand here.
    pub(super) fn check_nesting(&mut self, header: &Header) -> bool {
        let mut offloaded = header.leaves.iter().skip_while(|&&leaf| leaf != OmpTarget).skip(1);
        if let Some(leaf) = offloaded.find(|leaf| leaf.info().name.starts_with("target")) {
            self.error(header.span, format!("'{leaf}' has no defined meaning inside 'target'"));
            return false;
        }
        let Some((region, why)) = self.regions.obstacle(header) else { return true };
        let error = Diagnostic::error(header.span, format!("'{}' {why} '{}'", header.directive, region.leaf));
        self.report(error.label(region.span, "the enclosing construct"));
        false
    }

    /// Opens a region for each leaf, and returns the index of the first.
    pub(super) fn open_regions(&mut self, header: &Header) -> usize {
        let first = self.regions.all.len();
        for &leaf in &header.leaves {
            let leaves = [leaf];
            let clauses = header.of(&leaves);
            let items = |kinds| clauses.peek(kinds).flat_map(|clause| clause.items());
            let copies = |default: &ParsedClause| {
                matches!(default.keyword(), Some(Word::Private | Word::Firstprivate))
            };
            let detail = match leaf {
                OmpCritical => Detail::Critical(critical_name(header)),
                // A line with an error may have lost its clause.
                OmpFor if clauses.peek(&[Clause::OmpOrderedLoops]).next().is_some() || !header.is_sound => {
                    Detail::OrderedLoop(
                        header.is_sound.then(|| {
                            clauses.peek(&[Clause::OmpOrderedLoops]).any(|it| !it.values().is_empty())
                        }),
                    )
                }
                OmpFor | OmpDistribute if clauses.peek(&[Clause::OmpOrder]).next().is_some() => {
                    Detail::Concurrent
                }
                OmpSimd => {
                    let simdlen = clauses.peek(&[Clause::OmpSimdlen]).flat_map(ParsedClause::values).next();
                    Detail::Simd(simdlen.and_then(|&it| self.fold_integer(it)).unwrap_or(1))
                }
                OmpParallel if clauses.peek(&[Clause::OmpDefault]).any(copies) => Detail::CopiesByDefault {
                    categories: clauses
                        .peek(&[Clause::OmpDefault])
                        .filter(|it| copies(it))
                        .map(Category::named_in)
                        .collect(),
                    // The original of a copy that a leaf inside makes is shared too.
                    shared: items(&[Clause::OmpShared])
                        .chain(header.all().peek(COPYING).flat_map(ParsedClause::items))
                        .map(|item| item.variable)
                        .collect(),
                },
                AccData => Detail::AccData {
                    items: items(ACC_MAPPING).map(|item| item.outermost().clone()).collect(),
                    device_pointers: items(&[Clause::AccDeviceptr]).map(|item| item.variable).collect(),
                    default: clauses.peek(&[Clause::AccDefault]).find_map(|clause| clause.keyword()),
                    queue: self.queue(clauses),
                },
                AccLoop => Detail::AccLoop(self.named_levels(header)),
                _ => Detail::None,
            };
            if matches!(
                leaf,
                OmpTarget | OmpTargetData | OmpTargetEnterData | AccParallel | AccSerial | AccKernels
            ) {
                self.regions.declarations.first_construct.get_or_insert(header.span);
            }
            let private = items(COPYING).map(|item| item.variable).collect();
            let parent = self.regions.current.replace(self.regions.all.len());
            self.regions.all.push(Region {
                leaf,
                span: header.span,
                parent,
                start: header.start,
                private,
                detail,
            });
        }
        first
    }
}
