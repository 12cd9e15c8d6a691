alias_type !0 <name = "char">
alias_type !1 <name = "float">
variable @format <linkage = private> <size = 32, align = 1, constant, mergeable = 1, data = <bytes = "%d %g %Lg %d %d %d %d %s\0A">>
variable @name <linkage = internal> <size = 8, align = 1, data = <bytes = "xxdone">>
variable @table <linkage = internal> <size = 4096, align = 8, data = <bytes = "\05\00\00\00\00\00\00\00pointer1pointer2", relocations = [<offset = 8, symbol = @name, addend = 2>, <offset = 16, symbol = @main, label = 1>]>>
variable @counter <> <size = 4, align = 4, space = thread, data = <>>
alias @same_start <> @start
function @printf <> (ptr) -> (i32) variadic 1 <>

function @start <linkage = internal> () -> () <constructor = 200> {
^entry:
  %counter = thread_local @counter : ptr
  %old = atomic add, %counter, i32 40 <access = <align = 4, ordering = seq_cst>> : i32
  return []
}

function @scale <> (ptr, ptr, i64) -> () <> {
^entry(%to: ptr, %from: ptr, %count: i64):
  jump ^loop(i64 0)
^loop(%i: i64):
  %source = offset %from, %i <stride = 4, inbounds> : ptr
  %target = offset %to, %i <stride = 4, inbounds> : ptr
  %x = load %source <access = <align = 4, tag = <base = !1, access = !1>, group = 0>> : f32
  %y = intrinsic fmuladd, [%x, %x, %x] : f32
  store %y, %target <access = <align = 4, tag = <base = !1, access = !1>, group = 0>>
  %next = binary add, %i, i64 1 <flags = <nsw>> : i64
  %more = compare slt, %next, %count : i1
  branch %more, ^loop(%next), ^end <hints = <progress, vectorize, group = 0>>
^end:
  return []
}

function @pair <linkage = internal> (<ty = ptr, passing = stack, layout = <size = 32, align = 8>>) -> (i32, f64) <inlining = never, effects = read> {
^entry(%copy: ptr):
  %first = load %copy <access = <align = 4>> : i32
  return [%first, f64 0x3ff8000000000000]
}

function @main <> () -> (i32) <> {
^entry:
  %slot = alloca <size = 32, align = 8> : ptr
  intrinsic lifetime.start, [%slot]
  copy %slot, @table, i64 32 <align = 8, volatile>
  %five, %real = call @pair, [%slot] <signature = (<ty = ptr, passing = stack, layout = <size = 32, align = 8>>) -> (i32, f64)> : i32, f64
  %counter = thread_local @counter : ptr
  %forty, %swapped = compare_exchange %counter, i32 40, i32 41 <access = <align = 4, ordering = seq_cst>, failure = acquire> : i32, i1
  %sum = asm <template = "addl %2, %0; incl %1", outputs = [<constraint = "+r", value = %five>, <constraint = "+m", value = %counter, memory = 4>], inputs = [<constraint = "g", value = %forty>]> : i32
  %count = load %counter <access = <align = 4>> : i32
  %wrapped, %overflow = intrinsic sadd.with.overflow, [i32 2147483647, %five] : i32, i1
  %flag = cast zero_extend, %overflow : i32
  %entry = offset %slot, i64 2 <stride = 8> : ptr
  %label = load %entry <access = <align = 8>> : ptr
  indirect_jump %label, [^fail, ^labelled]
^labelled label 1:
  %low, %high = asm_jump <template = "movl $7, %0; movl $8, %1; jmp %l2", outputs = [<constraint = "=r">, <constraint = "=r">]>, ^fail, [^choose] : i32, i32
^choose:
  switch %low, ^fail, [<value = i32 7, to = ^print(%high)>]
^print(%eight: i32):
  %field = offset %slot, i64 8 <stride = 1> : ptr
  %text = load %field <access = <align = 8>> : ptr
  %written = call @printf, [@format, %sum, %real, f80 0x4000a000000000000000, %count, %flag, %low, %eight, %text] <signature = (ptr, i32, f64, f80, i32, i32, i32, i32, ptr) -> (i32) variadic 1> : i32
  return [i32 0]
^fail:
  return [i32 1]
}
