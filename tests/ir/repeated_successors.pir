// flags: --passes=legalize-for-export --emit=ir
// Each repeat with arguments gets a forwarding block, at any depth. Repeats without arguments stay.
function @choose <> (i1, i32) -> (i32) <> {
^entry(%flag: i1, %number: i32):
  launch <levels = <thread>> {
  ^region:
    critical "" {
    ^inner:
      branch %flag, ^join(i32 1), ^join(i32 2)
    ^join(%chosen: i32):
      branch %flag, ^end, ^end
    ^end:
      yield
    }
    yield
  }
  switch %number, ^done(i32 0), [<value = i32 1, to = ^done(i32 10)>, <value = i32 2, to = ^done(%number)>]
^done(%result: i32):
  return [%result]
}
