//! The records that describe an object's device code to the runtime.

use std::mem::offset_of;

use abi::Entry;
use ir::{Builder, Data, Definition, Linkage, Module, SymbolId};

use crate::gpu::{Image, Kernel};
use crate::rewrite::add_procedure;
use crate::runtime::{Constants, call, string_data, struct_data};

const PTX: &str = "pragmacc.ptx";

pub fn embed_ptx(module: &mut Module, ptx: &str) {
    if let Some(symbol) = module.lookup(PTX)
        && let Definition::Variable(variable) = &mut module[symbol].definition
    {
        (variable.size, variable.data) = (ptx.len() as u64 + 1, Some(string_data(ptx)));
    }
}

fn add_struct<T>(module: &mut Module, name: &str, data: Data) -> SymbolId {
    let variable = ir::Variable {
        size: size_of::<T>() as u64,
        align: align_of::<T>() as u32,
        data: Some(data),
        ..Default::default()
    };
    module.add_internal(name, Default::default(), Linkage::Internal, Definition::Variable(variable))
}

/// An array of [`abi::Extent`].
fn add_extents(module: &mut Module, symbols: &[SymbolId]) -> SymbolId {
    let mut all = Data::default();
    for &symbol in symbols {
        let query = abi::DEVICE_QUERIES
            .iter()
            .position(|&name| module[symbol].name.trim_start_matches(abi::PREFIX) == name);
        let size = module[symbol]
            .variable()
            .map_or(query.map_or(0, |index| !index as u64), |variable| variable.size)
            .to_le_bytes();
        let one = struct_data::<abi::Extent>(
            &[(offset_of!(abi::Extent, size), &size)],
            &[(offset_of!(abi::Extent, start), symbol)],
        );
        let base = all.bytes.0.len() as u64;
        all.relocations.extend(
            one.relocations.into_iter().map(|each| ir::Relocation { offset: base + each.offset, ..each }),
        );
        all.bytes.0.extend(one.bytes.0);
    }
    module.add_constant(".extents", all, align_of::<abi::Extent>() as u32, 0)
}

/// Adds the [`abi::Image`], and registers it and the device's variables before the program's own
/// constructors run.
pub fn add_image(module: &mut Module, constants: &mut Constants, image: &Image) -> SymbolId {
    use abi::Image as Record;
    let flags = image.flags | if image.is_simulated { abi::image::SIMULATED } else { 0 };
    let [links, statics] = [&image.links, &image.statics].map(|symbols| (symbols.len() as u32).to_le_bytes());
    let numbers = [
        (offset_of!(Record, link_count), &links[..]),
        (offset_of!(Record, static_count), &statics),
        (offset_of!(Record, flags), &flags.to_le_bytes()),
    ];
    let mut pointers = vec![
        (offset_of!(Record, ptx), module.add_constant(PTX, string_data(""), 1, 0)),
        (offset_of!(Record, links), add_extents(module, &image.links)),
        (offset_of!(Record, statics), add_extents(module, &image.statics)),
        (offset_of!(Record, table_name), constants.string(module, &image.table_name)),
    ];
    pointers.extend(image.table.map(|table| (offset_of!(Record, table), table)));
    let record = add_struct::<Record>(module, "pragmacc.image", struct_data::<Record>(&numbers, &pointers));

    let mut b = Builder::new(&[], Default::default());
    let address = b.address_of(record);
    call(&mut b, module, Entry::RegisterImage, &[address]);
    // What an initial value points to, a literal for one, goes to the device with it.
    let mut pending: Vec<_> = module.symbol_ids().filter(|&id| module[id].link.device).collect();
    let mut seen: hashbrown::HashSet<_> = pending.iter().copied().collect();
    while let Some(id) = pending.pop() {
        let Some(ir::Variable { size, data: Some(data), .. }) = module[id].variable() else { continue };
        let mut pointers = data.relocations.clone();
        let (address, initialised) = (b.address_of(id), b.i64(data.bytes.0.len() as u64));
        let arguments = [address, b.i64(*size), initialised];
        call(&mut b, module, Entry::RegisterVariable, &arguments);
        pointers.retain(|pointer| module[pointer.symbol].variable().is_some());
        for ir::Relocation { offset, symbol, .. } in pointers {
            let arguments = [b.field(address, offset), b.address_of(symbol)];
            call(&mut b, module, Entry::RegisterPointer, &arguments);
            pending.extend(
                (module[symbol].link.linkage == Linkage::Private && seen.insert(symbol)).then_some(symbol),
            );
        }
    }
    add_procedure(
        module,
        "pragmacc.register",
        b,
        ir::FunctionAttributes { constructor: Some(100), ..Default::default() },
    );
    record
}

/// Adds an [`abi::Kernel`].
pub fn add_kernel(
    module: &mut Module,
    constants: &mut Constants,
    image: SymbolId,
    kernel: &Kernel,
) -> SymbolId {
    use abi::Kernel as Record;
    let mut pointers = vec![
        (offset_of!(Record, image), image),
        (offset_of!(Record, name), constants.string(module, &kernel.name)),
    ];
    pointers.extend(kernel.entry.map(|entry| (offset_of!(Record, entry), entry)));
    let scratch = (offset_of!(Record, scratch_per_block), &kernel.scratch_per_block.to_le_bytes()[..]);
    add_struct::<Record>(module, "pragmacc.kernel", struct_data::<Record>(&[scratch], &pointers))
}
