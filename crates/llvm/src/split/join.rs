//! Makes one ELF object of the parts' objects: like sections follow each other, and symbols meet by name.

use hashbrown::HashMap;
use object::build::Id;
use object::build::elf::{Builder, Relocation, SectionData, SectionId, SymbolId};
use object::read::elf::{FileHeader, Rela, SectionHeader, Sym};
use object::{Endianness, elf};

type Header = elf::FileHeader64<Endianness>;
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const ENDIAN: Endianness = Endianness::Little;

/// The symbols that are global only so that parts can refer to them, each with whether it is the compiler's own.
pub type Locals<'a> = HashMap<&'a [u8], bool>;

#[derive(Default)]
struct Extras {
    symbol: Option<SymbolId>,
    relocations: Vec<Relocation>,
}

struct Joiner<'a> {
    out: Builder<'a>,
    /// By name, type, flags and the size of an entry.
    sections: HashMap<(&'a [u8], u32, u64, u64), SectionId>,
    /// By section.
    extras: Vec<Extras>,
    globals: HashMap<&'a [u8], SymbolId>,
}

pub fn join(objects: &[Vec<u8>], locals: &Locals) -> Result<Vec<u8>> {
    let out = Builder::new(ENDIAN, true);
    let mut joiner = Joiner { out, sections: HashMap::new(), extras: Vec::new(), globals: HashMap::new() };
    objects.iter().try_for_each(|object| joiner.add(object))?;
    joiner.finish(locals)
}

impl<'a> Joiner<'a> {
    fn add(&mut self, object: &'a [u8]) -> Result<()> {
        let header = Header::parse(object)?;
        (self.out.header.e_type, self.out.header.e_machine) = (elf::ET_REL, header.e_machine(ENDIAN));
        self.out.header.os_abi = self.out.header.os_abi.max(header.e_ident.os_abi);
        let sections = header.sections(ENDIAN, object)?;
        let mut places = Vec::new();
        for section in sections.iter() {
            let (name, data) = (sections.section_name(ENDIAN, section)?, section.data(ENDIAN, object)?);
            places.push(self.add_section(name, section, data)?);
        }

        // Each symbol's new number, and what a reference has to add to it.
        let (table, mut symbols) = (sections.symbols(ENDIAN, object, elf::SHT_SYMTAB)?, vec![None]);
        for (index, symbol) in table.enumerate().skip(1) {
            let place = table.symbol_section(ENDIAN, symbol, index)?.and_then(|section| places[section.0]);
            symbols.push(Some(match place {
                Some((section, offset)) if symbol.st_type() == elf::STT_SECTION => {
                    (self.section_symbol(section), offset as i64)
                }
                _ => (self.add_symbol(table.symbol_name(ENDIAN, symbol)?, symbol, place), 0),
            }));
        }

        for section in sections.iter() {
            let Some((relocations, _)) = section.rela(ENDIAN, object)? else { continue };
            let (target, offset) =
                places[section.sh_info(ENDIAN) as usize].ok_or("a relocation has no section")?;
            self.extras[target.index()].relocations.extend(relocations.iter().map(|relocation| {
                let symbol = symbols[relocation.r_sym(ENDIAN, false) as usize];
                Relocation {
                    r_offset: relocation.r_offset(ENDIAN) + offset,
                    symbol: symbol.map(|(symbol, _)| symbol),
                    r_type: relocation.r_type(ENDIAN, false),
                    r_addend: relocation.r_addend(ENDIAN) + symbol.map_or(0, |(_, addend)| addend),
                }
            }));
        }
        Ok(())
    }

    /// Gives the section that now holds the contents, and where they start.
    fn add_section(
        &mut self,
        name: &'a [u8],
        section: &elf::SectionHeader64<Endianness>,
        contents: &[u8],
    ) -> Result<Option<(SectionId, u64)>> {
        let key @ (_, kind, flags, entry) =
            (name, section.sh_type(ENDIAN), section.sh_flags(ENDIAN), section.sh_entsize(ENDIAN));
        match kind {
            elf::SHT_NULL | elf::SHT_SYMTAB | elf::SHT_SYMTAB_SHNDX | elf::SHT_STRTAB | elf::SHT_RELA => {
                return Ok(None);
            }
            _ if section.sh_link(ENDIAN) != 0 => return Err("a section is tied to another".into()),
            // It describes the options, which all parts share.
            _ if name == b".note.gnu.property" && self.sections.contains_key(&key) => return Ok(None),
            _ => {}
        }
        let id = *self.sections.entry(key).or_insert_with(|| {
            self.extras.push(Extras::default());
            let new = self.out.sections.add();
            (new.name, new.sh_type, new.sh_flags, new.sh_entsize) = (name.into(), kind, flags, entry);
            new.id()
        });
        let (joined, align) = (self.out.sections.get_mut(id), section.sh_addralign(ENDIAN).max(1));
        let offset = joined.sh_size.next_multiple_of(align);
        (joined.sh_addralign, joined.sh_size) =
            (joined.sh_addralign.max(align), offset + section.sh_size(ENDIAN));
        match &mut joined.data {
            SectionData::Data(bytes) if kind != elf::SHT_NOBITS => {
                bytes.to_mut().resize(offset as usize, 0);
                bytes.to_mut().extend(contents);
            }
            data => *data = SectionData::UninitializedData(joined.sh_size),
        }
        Ok(Some((id, offset)))
    }

    fn section_symbol(&mut self, section: SectionId) -> SymbolId {
        *self.extras[section.index()].symbol.get_or_insert_with(|| {
            let symbol = self.out.symbols.add();
            (symbol.section, symbol.st_info) = (Some(section), elf::STT_SECTION);
            symbol.id()
        })
    }

    fn add_symbol(
        &mut self,
        name: &'a [u8],
        symbol: &elf::Sym64<Endianness>,
        place: Option<(SectionId, u64)>,
    ) -> SymbolId {
        let mut new = || self.out.symbols.add().id();
        let id = if symbol.is_local() { new() } else { *self.globals.entry(name).or_insert_with(new) };
        let joined = self.out.symbols.get_mut(id);
        if joined.name.is_empty() || !symbol.is_undefined(ENDIAN) {
            (joined.name, joined.st_info, joined.st_other) = (name.into(), symbol.st_info, symbol.st_other);
            joined.section = place.map(|(section, _)| section);
            joined.st_shndx = if place.is_some() { 0 } else { symbol.st_shndx(ENDIAN) };
            joined.st_value = symbol.st_value(ENDIAN) + place.map_or(0, |(_, offset)| offset);
            joined.st_size = symbol.st_size(ENDIAN);
        }
        id
    }

    fn finish(self, locals: &Locals) -> Result<Vec<u8>> {
        let Joiner { mut out, extras, .. } = self;
        for symbol in out.symbols.iter_mut().filter(|symbol| symbol.st_bind() != elf::STB_LOCAL) {
            let Some(&is_private) = locals.get(&*symbol.name) else { continue };
            if symbol.section.is_none() {
                return Err(format!("no part defines '{}'", symbol.name).into());
            }
            symbol.set_st_info(elf::STB_LOCAL, symbol.st_type());
            symbol.st_other = elf::STV_DEFAULT;
            if is_private {
                symbol.name = [b".L", &*symbol.name].concat().into();
            }
        }
        let contents: Vec<_> = out.sections.iter().map(|section| section.id()).collect();
        let mut table = |name: &'a str, data| {
            let section = out.sections.add();
            (section.name, section.data) = (name.into(), data);
            section.id()
        };
        let symbols = table(".symtab", SectionData::Symbol);
        table(".strtab", SectionData::String);
        table(".shstrtab", SectionData::SectionString);
        if contents.len() >= elf::SHN_LORESERVE.into() {
            table(".symtab_shndx", SectionData::SymbolSectionIndex);
        }
        for (id, Extras { relocations, .. }) in contents.into_iter().zip(extras) {
            if !relocations.is_empty() {
                let name = [b".rela", &*out.sections.get(id).name].concat();
                let section = out.sections.add();
                (section.name, section.sh_type) = (name.into(), elf::SHT_RELA);
                (section.sh_flags, section.sh_addralign) = (elf::SHF_INFO_LINK.into(), 8);
                section.sh_entsize = size_of::<elf::Rela64<Endianness>>() as u64;
                (section.sh_link_section, section.sh_info_section) = (Some(symbols), Some(id));
                section.data = SectionData::Relocation(relocations);
            }
        }
        let mut bytes = Vec::new();
        out.write(&mut bytes)?;
        Ok(bytes)
    }
}
