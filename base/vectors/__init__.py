"""Kernels on vectors: Python that is traced once, and compiled by LLVM for this processor."""
