//! The small program of `support::tiny`, in C and C++.

use crate::support::tiny::{Tiny, tiny};

const C: &str = r#"int total(int a, int b) {
    return a + b;
}
const char *label(int n) {
    const char *word = "few";
    if (total(n, 0) > 2) {
        word = "many";
    }
    return word;
}
"#;

const C_TESTS: &str = "int total(int, int);
const char *label(int);
int main(int count, char **words) {
    switch (words[count - 1][0]) {
    case 't': return total(2, 3) != 5;
    case 'f': return *label(2) != 'f';
    default: return *label(3) != 'm';
    }
}
";

/// With a harness of its own, and a command that builds it.
pub(crate) fn c() -> Tiny {
    let command = "--build make --list 'printf \"total\\nfew\\nmany\\n\"' --each './check {test}'";
    let make =
        "check: fee.c test_fee.c\n\techo >>\"$$MARKER\"\n\tgcc --coverage -Wall -Werror $^ -o $@\n";
    let tiny = tiny(&[("fee.c", C), ("test_fee.c", C_TESTS), ("Makefile", make)], command);
    tiny.project.shell("make");
    tiny
}

/// With CTest, in a build folder that holds the project's own path.
pub(crate) fn cpp() -> Tiny {
    let lists = "cmake_minimum_required(VERSION 3.20)
project(fee CXX)
enable_testing()
add_executable(check fee.cpp test_fee.cpp)
foreach(name total few many)
  add_test(NAME ${name} COMMAND check ${name})
endforeach()
";
    let tiny = tiny(
        &[("fee.cpp", C), ("test_fee.cpp", C_TESTS), ("CMakeLists.txt", lists)],
        "-- ctest --test-dir build",
    );
    tiny.project.shell(
        "cmake -S . -B build -DCMAKE_CXX_FLAGS='--coverage -Wall -Werror' && cmake --build build",
    );
    tiny
}
