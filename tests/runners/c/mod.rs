//! C and C++, with CTest, GoogleTest, Catch2, GCC and Clang.

mod ctest;
mod decoders;
mod frameworks;
mod inject;
mod mutants;
mod plans;
mod tiny;
mod values;
