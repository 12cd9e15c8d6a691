#!/bin/sh
# Runs the packed tests on the GPU, and then the benchmarks.
cd "$(dirname "$0")" || exit 1
export ACC_DEVICE_TYPE=nvidia OMP_TARGET_OFFLOAD=mandatory
failed=0
for test in tests/*; do
  if timeout 120 "$test" >log 2>&1; then
    printf '%-60s ok\n' "$test"
  else
    printf '%-60s FAILED\n' "$test"
    head -n 5 log
    failed=1
  fi
done
./compare twins.ptx || failed=1
exit "$failed"
