// threads: 1 2 7
// check: ^product 120 cells 615 sections 11 tasks 42 captured 3 4 table 2\.5 7$
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global internal constant @format("product %d cells %d sections %d tasks %d captured %d %d table %g %d\00")
llvm.mlir.global internal @weights(dense<[[0.5, 1.5], [2.5, 3.5]]> : tensor<2x2xf64>) : !llvm.array<2 x array<2 x f64>>
llvm.mlir.global internal @counts() : !llvm.array<100000 x i32> {
  %zero = llvm.mlir.zero : !llvm.array<100000 x i32>
  llvm.return %zero : !llvm.array<100000 x i32>
}
llvm.mlir.global internal constant @entry() : !llvm.struct<(i8, ptr)> {
  %none = llvm.mlir.undef : !llvm.struct<(i8, ptr)>
  %seven = llvm.mlir.constant(7 : i8) : i8
  %function = llvm.mlir.addressof @widen : !llvm.ptr
  %half = llvm.insertvalue %seven, %none[0] : !llvm.struct<(i8, ptr)>
  %whole = llvm.insertvalue %function, %half[1] : !llvm.struct<(i8, ptr)>
  llvm.return %whole : !llvm.struct<(i8, ptr)>
}
omp.critical.declare @lock
omp.private {type = firstprivate} @copied : i32 copy {
^entry(%from: !llvm.ptr, %to: !llvm.ptr):
  %value = llvm.load %from : !llvm.ptr -> i32
  llvm.store %value, %to : i32, !llvm.ptr
  omp.yield(%to : !llvm.ptr)
}
omp.declare_reduction @times : i32 init {
^entry(%original: i32):
  %one = llvm.mlir.constant(1 : i32) : i32
  omp.yield(%one : i32)
} combiner {
^entry(%a: i32, %b: i32):
  %product = llvm.mul %a, %b : i32
  omp.yield(%product : i32)
}

// A value may be used above the block that defines it.
llvm.func @widen(%narrow: i8) -> i32 {
  llvm.br ^first
^second:
  llvm.return %wide : i32
^first:
  %wide = llvm.sext %narrow : i8 to i32
  llvm.br ^second
}

llvm.func @add(%to: !llvm.ptr, %amount: i32) {
  omp.critical(@lock) {
    %old = llvm.load %to : !llvm.ptr -> i32
    %new = llvm.add %old, %amount overflow<nsw> : i32
    llvm.store %new, %to : i32, !llvm.ptr
    omp.terminator
  }
  llvm.return
}

llvm.func @main() -> i32 {
  %0 = llvm.mlir.constant(0 : i32) : i32
  %1 = llvm.mlir.constant(1 : i32) : i32
  %3 = llvm.mlir.constant(3 : i32) : i32
  %5 = llvm.mlir.constant(5 : i32) : i32
  %10 = llvm.mlir.constant(10 : i32) : i32
  %21 = llvm.mlir.constant(21 : i32) : i32
  %down = llvm.mlir.constant(-1 : i32) : i32
  %cells = llvm.mlir.addressof @counts : !llvm.ptr
  %sections = llvm.getelementptr %cells[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %tasks = llvm.getelementptr inbounds %cells[0, %10] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<100000 x i32>
  %product = llvm.alloca %1 x i32 : (i32) -> !llvm.ptr
  %share = llvm.alloca %1 x i32 : (i32) -> !llvm.ptr
  llvm.store %1, %product : i32, !llvm.ptr
  llvm.store %21, %share : i32, !llvm.ptr
  omp.parallel reduction(@times %product -> %own : !llvm.ptr) {
    omp.wsloop nowait schedule(dynamic = %1 : i32) {
      omp.loop_nest (%i) : i32 = (%5) to (%1) inclusive step (%down) {
        %old = llvm.load %own : !llvm.ptr -> i32
        %new = llvm.mul %old, %i : i32
        llvm.store %new, %own : i32, !llvm.ptr
        omp.yield
      }
    }
    omp.wsloop {
      omp.loop_nest (%i, %j) : i32 = (%0, %1) to (%21, %10) step (%5, %3) collapse(2) {
        %scaled = llvm.mul %i, %j : i32
        %term = llvm.add %scaled, %1 : i32
        omp.atomic.update %cells : !llvm.ptr {
        ^entry(%old: i32):
          %new = llvm.add %old, %term : i32
          omp.yield(%new : i32)
        }
        omp.yield
      }
    }
    omp.sections {
      omp.section {
        llvm.call @add(%sections, %1) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      omp.section {
        llvm.call @add(%sections, %10) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      omp.terminator
    }
    omp.single {
      omp.task depend(taskdependout -> %tasks : !llvm.ptr) private(@copied %share -> %copy : !llvm.ptr) {
        %value = llvm.load %copy : !llvm.ptr -> i32
        llvm.store %value, %tasks : i32, !llvm.ptr
        omp.terminator
      }
      llvm.store %3, %share : i32, !llvm.ptr
      omp.task depend(taskdependinout -> %tasks : !llvm.ptr) {
        %value = llvm.load %tasks : !llvm.ptr -> i32
        llvm.call @add(%tasks, %value) : (!llvm.ptr, i32) -> ()
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  %before = llvm.alloca %1 x i32 : (i32) -> !llvm.ptr
  omp.atomic.capture {
    omp.atomic.read %before = %share : !llvm.ptr, !llvm.ptr, i32
    omp.atomic.update %share : !llvm.ptr {
    ^entry(%old: i32):
      %new = llvm.add %old, %1 : i32
      omp.yield(%new : i32)
    }
  }
  %weights = llvm.mlir.addressof @weights : !llvm.ptr
  %table = llvm.load %weights : !llvm.ptr -> !llvm.array<2 x array<2 x f64>>
  %weight = llvm.extractvalue %table[1, 0] : !llvm.array<2 x array<2 x f64>>
  %address = llvm.mlir.addressof @entry : !llvm.ptr
  %entry = llvm.load %address : !llvm.ptr -> !llvm.struct<(i8, ptr)>
  %narrow = llvm.extractvalue %entry[0] : !llvm.struct<(i8, ptr)>
  %function = llvm.extractvalue %entry[1] : !llvm.struct<(i8, ptr)>
  %g = llvm.call %function(%narrow) : !llvm.ptr, (i8) -> i32
  %a = llvm.load %product : !llvm.ptr -> i32
  %b = llvm.load %cells : !llvm.ptr -> i32
  %c = llvm.load %sections : !llvm.ptr -> i32
  %d = llvm.load %tasks : !llvm.ptr -> i32
  %e = llvm.load %before : !llvm.ptr -> i32
  %f = llvm.load %share : !llvm.ptr -> i32
  %format = llvm.mlir.addressof @format : !llvm.ptr
  llvm.call @printf(%format, %a, %b, %c, %d, %e, %f, %weight, %g) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, i32, i32, i32, i32, i32, f64, i32) -> i32
  llvm.return %0 : i32
}
