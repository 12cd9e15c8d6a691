/* Takes LLVM's static constructors out of the program's start. `llvm::prepare` runs them when they are needed. */
SECTIONS {
  pragmacc_late_constructors : { KEEP(*libllvm_sys-*.rlib:*(.init_array)) }
} INSERT AFTER .data.rel.ro;
