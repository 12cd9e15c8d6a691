function @f <> (ptr) -> () <> {
^bb0(%0: ptr):
  launch <levels = <thread>, reductions = [<original = %0, count = i64 1, reducer = <size = 0, align = 4, identity = @identity, combiner = @combine>>]> { // error: no element has this size
  ^bb1(%1: ptr):
    yield
  }
  return []
}
function @identity <> (ptr) -> () <>
function @combine <> (ptr, ptr) -> () <>
