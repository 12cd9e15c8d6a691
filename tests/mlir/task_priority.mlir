// flags: --emit=ir
// check: task .*priority = %
llvm.func @spawn(%urgency: i32) {
  omp.task priority(%urgency : i32) {
    omp.terminator
  }
  llvm.return
}
