enum { PER_ROW = 8 };

// For each kernel: its name, the size that it runs at, its number of dimensions, and how often it is timed.
#define KERNELS(X)            \
  X(triad, 1 << 26, 1, 50)    \
  X(dot, 1 << 26, 1, 50)      \
  X(stencil_2d, 8192, 2, 50)  \
  X(stencil_3d, 400, 3, 50)   \
  X(sparse, 1 << 22, 1, 50)   \
  X(n_body, 1 << 16, 1, 5)    \
  X(half_axpy, 1 << 26, 1, 50) \
  X(launch, 32, 1, 5000)
