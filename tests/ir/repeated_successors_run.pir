// threads: 1 3
// A branch inside a shared loop names one block twice: 3 iterations add 100, and 7 add 1.
// check: ^total=307\n$
function @printf <> (ptr) -> (i32) variadic 1 <>
variable @format <linkage = private> <size = 10, align = 1, constant, data = <bytes = "total=%d\0A\00">>

function @main <> () -> (i32) <> {
^entry:
  %total = alloca <size = 4, align = 4> : ptr
  store i32 0, %total <access = <align = 4>>
  launch <levels = <thread>> {
  ^region:
    %last = loop <levels = <thread>, dimensions = [<start = i32 0, step = i32 1, count = i64 10>]> : i1 {
    ^body(%i: i32, %logical: i64):
      %low = compare slt, %i, i32 3 : i1
      branch %low, ^join(i32 100), ^join(i32 1)
    ^join(%amount: i32):
      %old = atomic add, %total, %amount <access = <align = 4, ordering = relaxed>> : i32
      yield
    }
    yield
  }
  %sum = load %total <access = <align = 4>> : i32
  %printed = call @printf, [@format, %sum] <signature = (ptr, i32) -> (i32) variadic 1> : i32
  return [i32 0]
}
