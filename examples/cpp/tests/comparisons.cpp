// Checks that hold by value, and would not after C++'s own conversions.

#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "gdextest/assert.h"
#include "gdextest/registry.h"

GDEX_TEST(comparisons, mixed_signs) {
    enum Direction { kBack = -1 };
    struct {
        int bits : 3;
    } field{ -1 };
    const std::vector<int> two(2);
    GDEX_EXPECT_LT(-1, two.size());
    GDEX_EXPECT_LE(-1, 0U);
    GDEX_EXPECT_GT(0U, -1);
    GDEX_EXPECT_GE(UINT64_MAX, INT64_MIN);
    GDEX_EXPECT_LT(INT64_MIN, -1);
    GDEX_ASSERT_NE(-1, UINT32_MAX);
    GDEX_ASSERT_EQ(two.size(), 2);
    GDEX_EXPECT_LT(static_cast<signed char>(-1), 0U);
    GDEX_EXPECT_GT(U'a', -1);
    GDEX_EXPECT_EQ(true, 1U);
    GDEX_EXPECT_LT(kBack, 0U);
    GDEX_EXPECT_LT(field.bits, 0U);
    GDEX_EXPECT_NEAR(field.bits, 0U, 1);
    GDEX_EXPECT_LT(std::atomic<int>(-1), 0U);
    int minus_one = -1;
    GDEX_EXPECT_LT(std::ref(minus_one), 0U);
}

GDEX_TEST(comparisons, large_integers) {
    const int64_t big = int64_t{ 1 } << 60;
    GDEX_EXPECT_EQ(big, 0x1p60);
    GDEX_EXPECT_GT(big + 1, 0x1p60);
    GDEX_EXPECT_GT(-0x1p60, -big - 1);
    GDEX_EXPECT_NE(16'777'217, 16'777'216.0F);
    GDEX_EXPECT_LT(UINT64_MAX, 0x1p64);
    GDEX_EXPECT_EQ(INT64_MIN, -0x1p63);
    GDEX_EXPECT_EQ(0, -0.0);
    GDEX_EXPECT_GT(-1, -1.5);
    GDEX_EXPECT_NE(0, NAN);
    GDEX_EXPECT_NEAR(big + 127, big + 129, 2);
    GDEX_EXPECT_NEAR(big + 129, 0x1p60, 129);
    GDEX_EXPECT_NEAR(INT64_MIN, INT64_MAX, UINT64_MAX);
    GDEX_EXPECT_NEAR(INT64_MIN, UINT64_MAX, 0x1.8p64);
    GDEX_EXPECT_NEAR(1.0, 0.3, 0.7);
    GDEX_EXPECT_NEAR(INFINITY, INFINITY, 0);
}

GDEX_TEST(comparisons, null_strings) {
    const char *null = nullptr;
    GDEX_EXPECT_STR_EQ(null, nullptr);
    GDEX_EXPECT_STR_NE(null, "(null)");
    GDEX_EXPECT_STR_NE("", null);
    GDEX_EXPECT_NE(std::string(), null);
    GDEX_EXPECT_NE(null, std::string_view());
    GDEX_EXPECT_NE(std::string_view(), nullptr);
    GDEX_EXPECT_EQ(null, nullptr);
    GDEX_EXPECT_EQ(std::string("text"), "text");
}

GDEX_TEST(comparisons, lists_are_near_item_by_item) {
    const std::array<float, 2> measured{ 1.0F, 2.05F };
    const std::vector<double> expected{ 1, 2 };
    GDEX_EXPECT_NEAR(measured, expected, 0.1);
}
