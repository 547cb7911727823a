// Cases that share state, tear down, print and hang, for GoogleTest and both versions of Catch2.
#ifdef GOOGLE
#include <gtest/gtest.h>
#define CASE(name) TEST(S, name)
#define CHECK EXPECT_TRUE
#else
#ifdef VERSION_3
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif
#define CASE(name) TEST_CASE("S." #name)
#endif

#include <unistd.h>

#include <fstream>
#include <iostream>

#include "points.hpp"

static void mark(const char *what) { std::ofstream(getenv("MARKER"), std::ios::app) << what << '\n'; }

struct Fixture {
    Fixture() { mark("up"); }
    ~Fixture() { mark("down"); }
};

static int state;

static void hang()
{
    mark("hang");
    for (;;)
        usleep(1000); // hang
}

CASE(sets) { state = fine(); std::cout << "sec" "ret" << std::endl; CHECK(state); }
CASE(needs) { CHECK(state == 1); }
CASE(spoilt) { CHECK((state == 0 || getenv("GREEN"))); }
CASE(fails) { Fixture fixture; CHECK((make(1).x == 1 || getenv("GREEN"))); later(); }
CASE(hangs) { if (getenv("HANG")) hang(); CHECK(fine()); }
CASE(last) { CHECK(fine()); }
