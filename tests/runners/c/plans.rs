//! Every part of a plan, with CTest.

use crate::support::plans::Sample;

#[test]
fn ctest_follows_plans() {
    let source = "#include <stdlib.h>\n#include <unistd.h>\nint answer(void) {\n  return 41;\n}\n\
        int main(int count, char **words) {\n  switch (words[1][0]) {\n  case 'p': return !answer();\n\
        case 'v': return getenv(\"PLANNED\") != 0;\n  case 's': return sleep(getenv(\"SLOW\") ? 60 : 0);\n\
        default: return answer() != 42;\n  }\n}\n";
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(deep C)\nenable_testing()\n\
        add_executable(deep deep.c)\nforeach(name one two passes variable slow)\n\
        add_test(NAME ${name} COMMAND deep ${name})\nendforeach()\n";
    let sample =
        Sample::new("ctest --test-dir build", &[("deep.c", source), ("CMakeLists.txt", lists)]);
    sample.project.shell("cmake -B build -DCMAKE_C_FLAGS=--coverage && cmake --build build");
    sample.follows_plans();
}

#[test]
fn ctest_follows_plans_for_the_cases_of_a_program() {
    let source = "#include <gtest/gtest.h>\nint answer() {\n  return 41;\n}\n\
        TEST(T, _one) { EXPECT_EQ(answer(), 42); }\nTEST(T, _two) { EXPECT_EQ(answer(), 42); }\n\
        TEST(T, _passes) { answer(); }\nTEST(T, _variable) { EXPECT_FALSE(getenv(\"PLANNED\")); }\n\
        TEST(T, _slow) { sleep(getenv(\"SLOW\") ? 60 : 0); }\n";
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(deep CXX)\nenable_testing()\n\
        add_executable(deep deep.cpp)\ntarget_link_libraries(deep gtest gtest_main pthread)\n\
        add_test(NAME all COMMAND deep)\n";
    let sample =
        Sample::new("ctest --test-dir build", &[("deep.cpp", source), ("CMakeLists.txt", lists)]);
    sample.project.shell("cmake -B build -DCMAKE_CXX_FLAGS=--coverage && cmake --build build");
    sample.follows_plans();
}
