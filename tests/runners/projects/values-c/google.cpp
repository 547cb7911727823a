#include <gtest/gtest.h>

#include "shop.hpp"

TEST(Cart, Wrong) {
    Cart cart{{{"tea", 30}, {"jam", 5}}};
    EXPECT_EQ(cart.label({"tea", "jam"}), "teajam");
}

TEST(Cart, Throws) {
    Cart().label({"tea"});
}

TEST(Cart, Catches) {
    EXPECT_EQ(lookup(2), -1);
}
