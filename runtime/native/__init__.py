"""Compiling kernels and caching them, and the LLVM intrinsics, each beside its plain Python twin."""
