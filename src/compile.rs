//! The pipeline for one source file, as far as the goal asks.

use std::path::Path;

use llvm::{Level, Output};
use lower::Pass;
use preprocess::Dependency;
use source::{Diagnostic, Diagnostics, SourceMap, Span};

use crate::options::{Goal, Language, Options};
use crate::{Failure, Result, files};

pub struct Product {
    pub bytes: Vec<u8>,
    pub headers: Vec<Dependency>,
}

/// Prints the file's diagnostics. There is a product only if none of them is an error.
pub fn compile(options: &Options, path: &Path, language: Language) -> Result<Product> {
    let passes = options.passes.iter().flatten().map(|name| find_pass(name)).collect::<Result<Vec<_>>>()?;
    let bytes = files::read(path)?;
    if options.goal <= Goal::Check {
        // The allocator asks for huge pages. A source fills them and so does LLVM, but the front end does not.
        let _ = rustix::thread::disable_transparent_huge_pages(true);
    }
    let path = if files::is_stream(path) { "<stdin>".as_ref() } else { path };
    let mut compilation = Compilation {
        options,
        name: path.to_string_lossy().into_owned(),
        sources: SourceMap::new(),
        diagnostics: Diagnostics::with_policy(options.warnings.clone()),
        headers: Vec::new(),
    };
    let bytes = std::thread::scope(|scope| {
        if options.goal > Goal::Ir {
            // LLVM starts beside the front end. If there is no thread to be had, it starts after it.
            let _ = std::thread::Builder::new().spawn_scoped(scope, llvm::prepare);
        }
        compilation.run(preprocess::Input { path: path.into(), bytes }, language, &passes)
    });
    let Compilation { sources, diagnostics, headers, .. } = compilation;
    crate::report(&diagnostics.render(&sources));
    bytes
        .filter(|_| !diagnostics.has_errors())
        .map(|bytes| Product { bytes, headers })
        .ok_or(Failure::Reported)
}

fn find_pass(name: &str) -> Result<Pass> {
    let pass = lower::PASSES.iter().find(|pass| pass.0 == name).ok_or_else(|| {
        let known: Vec<_> = lower::PASSES.iter().map(|pass| pass.0).collect();
        format!("there is no pass '{name}'; the passes are {}", known.join(", "))
    })?;
    Ok(pass.1)
}

/// A step that gives `None` has added an error to `diagnostics`.
struct Compilation<'a> {
    options: &'a Options,
    name: String,
    sources: SourceMap,
    diagnostics: Diagnostics,
    headers: Vec<Dependency>,
}

impl Compilation<'_> {
    fn run(&mut self, input: preprocess::Input, language: Language, passes: &[Pass]) -> Option<Vec<u8>> {
        let options = self.options;
        let preprocessing = preprocess::Options {
            preprocessed: language == Language::PreprocessedC,
            ..options.preprocess.clone()
        };
        let mut module = match language {
            Language::Ir | Language::Mlir if options.goal <= Goal::Preprocess => {
                return self.fail("IR text cannot be preprocessed");
            }
            Language::Ir | Language::Mlir => self.read_ir(input.bytes, language)?,
            _ if options.goal <= Goal::Preprocess => return Some(self.preprocess(input, &preprocessing)),
            _ => self.read_c(input, &preprocessing)?,
        };
        if options.goal == Goal::Check {
            return Some(Vec::new());
        }
        for pass in passes {
            pass(&mut module);
            self.verify_in_debug_builds(&module)?;
        }
        if options.goal == Goal::Ir {
            return Some(ir::print(&module).into_bytes());
        }
        self.generate_code(
            module,
            &llvm::Options {
                verify: matches!(language, Language::Ir | Language::Mlir),
                ..options.backend.clone()
            },
        )
    }

    fn fail<T>(&mut self, message: &str) -> Option<T> {
        self.diagnostics.push(Diagnostic::error(Span::NONE, format!("{}: {message}", self.name)));
        None
    }

    fn accept<T>(&mut self, result: std::result::Result<T, Vec<Diagnostic>>) -> Option<T> {
        result.map_err(|errors| self.diagnostics.extend(errors)).ok()
    }

    fn verify(&mut self, module: &ir::Module) -> Option<()> {
        self.diagnostics.extend(ir::verify(module));
        (!self.diagnostics.has_errors()).then_some(())
    }

    fn verify_in_debug_builds(&mut self, module: &ir::Module) -> Option<()> {
        if cfg!(debug_assertions) { self.verify(module) } else { Some(()) }
    }

    fn preprocess(&mut self, input: preprocess::Input, options: &preprocess::Options) -> Vec<u8> {
        let (sources, diagnostics, format) =
            (&mut self.sources, &mut self.diagnostics, self.options.text_format);
        let text =
            preprocess::preprocess_to_text(input, options, frontend::FEATURES, format, sources, diagnostics);
        self.headers = text.dependencies;
        text.text
    }

    fn read_ir(&mut self, bytes: Vec<u8>, language: Language) -> Option<ir::Module> {
        if !self.sources.has_room_for(bytes.len()) {
            return self.fail("the file is too large");
        }
        let file = self.sources.add_file(&self.name, bytes);
        let read = if language == Language::Mlir { mlir::read } else { ir::parse };
        let module = self.accept(read(&self.sources, file).map_err(|error| vec![*error]))?;
        self.verify(&module).map(|()| module)
    }

    /// Gives an empty module if the goal is only to check.
    fn read_c(&mut self, input: preprocess::Input, options: &preprocess::Options) -> Option<ir::Module> {
        let (sources, diagnostics) = (&mut self.sources, &mut self.diagnostics);
        if self.options.goal == Goal::Check && !self.options.explain {
            self.headers = frontend::check(input, options, sources, diagnostics);
            return Some(ir::Module::default());
        }
        let frontend::Translation { unit, names, dependencies } =
            frontend::parse(input, options, sources, diagnostics);
        self.headers = dependencies;
        if diagnostics.has_errors() {
            return None;
        }
        if self.options.explain {
            diagnostics.extend(frontend::explain(&unit, &names, sources));
        }
        if self.options.goal == Goal::Check {
            return Some(ir::Module::default());
        }
        let module = self.accept(irgen::generate(&unit, &names, &irgen_options(self.options)))?;
        self.verify_in_debug_builds(&module).map(|()| module)
    }

    fn device_library(&mut self) -> Option<ir::Module> {
        let input =
            preprocess::Input { path: "<device library>".into(), bytes: lower::DEVICE_LIBRARY.into() };
        let (options, sources, quiet) =
            (preprocess::Options::default(), &mut self.sources, &mut Diagnostics::new());
        let frontend::Translation { unit, names, .. } = frontend::parse(input, &options, sources, quiet);
        assert!(quiet.is_empty(), "{}", quiet.render(sources));
        self.accept(irgen::generate(&unit, &names, &irgen::Options { contract: false, ..Default::default() }))
    }

    fn generate_code(&mut self, module: ir::Module, backend: &llvm::Options) -> Option<Vec<u8>> {
        let goal = self.options.goal;
        let offload = match self.options.offload {
            Some(gpu) => Some((gpu, self.device_library()?)),
            None => None,
        };
        let mut target_vector_bytes = std::collections::HashMap::new();
        for target in module.symbols().filter_map(|(_, symbol)| symbol.function()?.attributes.target.clone())
        {
            // The back end reports an attribute that is not valid.
            let bytes =
                |target: &String| backend.cpu.with_attribute(target).map_or(16, |cpu| cpu.vector_bytes());
            target_vector_bytes.entry(target).or_insert_with_key(bytes);
        }
        let versions = matches!(backend.level, Level::O2 | Level::O3)
            && backend.vectorize_loops != Some(false)
            && backend.cpu.leaves_vectors_open();
        let options = lower::Options {
            offload,
            vector_bytes: backend.cpu.vector_bytes(),
            target_vector_bytes,
            versions,
        };
        let lowered = lower::lower(module, &self.sources, &options);
        let mut lowered = self.accept(lowered)?;
        let device = lowered.device.take().or_else(|| (goal == Goal::Ptx).then(ir::Module::default));
        if let Some(device) = device {
            self.verify_in_debug_builds(&device)?;
            let ptx =
                llvm::compile_device(&device, &self.name, backend, Output::Assembly, &mut self.diagnostics)?;
            if goal == Goal::Ptx {
                return Some(ptx);
            }
            lowered.embed_ptx(&String::from_utf8_lossy(&ptx));
        }
        self.verify_in_debug_builds(&lowered.host)?;
        let output = match goal {
            Goal::Llvm => Output::Llvm,
            Goal::Assembly => Output::Assembly,
            _ => Output::Object,
        };
        llvm::compile(&lowered.host, &self.name, &self.sources, backend, output, &mut self.diagnostics)
    }
}

fn irgen_options(options: &Options) -> irgen::Options {
    let (semantics, backend) = (&options.semantics, &options.backend);
    // As in GCC, operations fuse unless a strict standard was asked for.
    let by_default = options.preprocess.standard.gnu || backend.fast_math;
    irgen::Options {
        optimize: backend.level != Level::O0,
        strict_aliasing: !semantics.no_strict_aliasing,
        wrap: semantics.wrapping,
        fast_math: backend.fast_math,
        math_errno: !semantics.no_math_errno && !backend.fast_math,
        contract: semantics.contract.unwrap_or(by_default),
        contract_half: semantics.contract.unwrap_or(backend.fast_math),
        excess_precision: !options.preprocess.half_evaluates_as_half,
        builtins: !backend.no_builtins,
        debug: backend.debug && !options.only_lines,
        initial_byte: semantics.initial_byte,
        exceptions: semantics.exceptions,
        common: semantics.common,
        visibility: semantics.visibility,
    }
}
