/* Tests for Unity whose names differ only past the 64 bytes that a frame holds. */
#include "unity.h"

int erase(int address);

void setUp(void) {}
void tearDown(void) {}

static void test_erase_should_return_the_number_of_the_page_that_holds_an_address_in_the_first(void)
{
    TEST_ASSERT_EQUAL(0, erase(0));
}

static void test_erase_should_return_the_number_of_the_page_that_holds_an_address_in_the_third(void)
{
    TEST_ASSERT_EQUAL(2, erase(4096));
}

int main(void)
{
    UNITY_BEGIN();
    RUN_TEST(test_erase_should_return_the_number_of_the_page_that_holds_an_address_in_the_first);
    RUN_TEST(test_erase_should_return_the_number_of_the_page_that_holds_an_address_in_the_third);
    return UNITY_END();
}
