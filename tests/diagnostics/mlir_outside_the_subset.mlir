llvm.func @f() {
  omp.teams { // error: the op 'omp.teams' is not supported here
    omp.terminator
  }
  llvm.return
}
