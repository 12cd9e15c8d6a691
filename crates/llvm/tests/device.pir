variable @partial <linkage = internal> <size = 256, align = 8, space = block>

function @helper <> (i32) -> (i32) <> {
^entry(%x: i32):
  %y = target "nvvm.shfl.sync.down.i32", [i32 -1, %x, i32 1, i32 31] : i32
  return [%y]
}

function @kernel <> (ptr) -> () <kernel> {
^entry(%out: ptr):
  %thread = target "nvvm.read.ptx.sreg.tid.x", [] : i32
  %value = call @helper, [%thread] <signature = (i32) -> (i32)> : i32
  %index = cast zero_extend, %thread : i64
  %slot = offset @partial, %index <stride = 4> : ptr
  store %value, %slot <access = <align = 4>>
  target "nvvm.barrier.cta.sync.aligned.all", [i32 0]
  %first = load @partial <access = <align = 4>> : i32
  store %first, %out <access = <align = 4>>
  return []
}
