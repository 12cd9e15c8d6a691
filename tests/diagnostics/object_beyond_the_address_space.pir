function @f <> (ptr) -> () <> {
^bb0(%0: ptr):
  call @g, [%0] <signature = (<ty = ptr, passing = aggregate, layout = <size = 18446744073709551615, align = 1>>) -> ()> // error: no object has this size
  return []
}
function @g <> (ptr) -> () <>
