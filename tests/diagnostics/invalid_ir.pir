// The verifier reports the first fault of each function.
function @not_on_every_path <> (i1) -> (i32) <> {
^entry(%flag: i1):
  branch %flag, ^then, ^join
^then:
  %one = binary add, i32 0, i32 1 : i32
  jump ^join
^join:
  return [%one] // error: not defined on every path
}

function @leaks_from_a_region <> () -> (i32) <> {
^entry:
  taskgroup {
  ^inner:
    %number = thread_number : i32
    yield
  }
  return [%number] // error: not defined on every path
}

function @returns_from_a_region <> () -> () <> {
^entry:
  ordered {
  ^inner:
    return [] // error: cannot return
  }
  return []
}

function @wrong_arguments <> () -> () <> {
^entry:
  jump ^next(i64 1) // error: the arguments that it takes
^next(%narrow: i32):
  return []
}

function @wrong_types <> () -> () <> {
^entry:
  %sum = binary add, i32 1, i64 1 : i32 // error: an operand is i64, not i32
  return []
}

function @open_block <> () -> () <> { // error: must end in a terminator
^entry:
}
