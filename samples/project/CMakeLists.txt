# The same with CMake: cmake -B build -DSPU_CC=spu-gcc && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(kernels NONE)

include(../../share/SpuTiming.cmake)

spu_timing_add(saxpy ALL SOURCE saxpy.c LOOP_BUDGETS saxpy=19)
spu_timing_add(sum ALL SOURCE sum.s FLAGS --running-count LOOP_BUDGETS .Lloop=7)
