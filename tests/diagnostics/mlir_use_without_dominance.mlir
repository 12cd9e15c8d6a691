llvm.func @f(%c: i1, %x: i32) -> i32 {
  llvm.cond_br %c, ^then, ^join
^then:
  %y = llvm.add %x, %x : i32
  llvm.br ^join
^join:
  llvm.return %y : i32 // error: defin
}
