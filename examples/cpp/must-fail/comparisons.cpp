// Each check here must fail, although most would hold after C++'s own conversions.

#include <atomic>
#include <cmath>

#include "gdextest/assert.h"
#include "gdextest/registry.h"

GDEX_TEST(comparisons, mixed_signs) {
    enum Direction { kBack = -1 };
    GDEX_EXPECT_EQ(-1, UINT32_MAX);
    GDEX_EXPECT_NE(2, 2U);
    GDEX_EXPECT_LT(0U, -1);
    GDEX_EXPECT_LE(U'a', -1);
    GDEX_EXPECT_GT(kBack, 0U);
    GDEX_EXPECT_GE(static_cast<signed char>(-1), uint64_t{ 0 });
    GDEX_EXPECT_GT(std::atomic<int>(-1), 0U);
    GDEX_ASSERT_EQ(UINT64_MAX, -1);
}

GDEX_TEST(comparisons, large_integers) {
    const int64_t big = int64_t{ 1 } << 60;
    GDEX_EXPECT_EQ(big + 1, 0x1p60);
    GDEX_EXPECT_GE(16'777'216.0F, 16'777'217);
    GDEX_EXPECT_GE(UINT64_MAX, 0x1p64);
    GDEX_EXPECT_LE(0, NAN);
    GDEX_EXPECT_NEAR(big, big + 100, 1);
    GDEX_EXPECT_NEAR(big + 100, 0x1p60, 99.5);
    GDEX_EXPECT_NEAR(0, big + 1, big);
    GDEX_EXPECT_NEAR(-1, UINT64_MAX, UINT64_MAX);
    GDEX_EXPECT_NEAR(1U, 1U, -1);
}

GDEX_TEST(comparisons, null_strings) {
    const char *null = nullptr;
    GDEX_EXPECT_STR_EQ(null, "(null)");
    GDEX_EXPECT_STR_EQ("", null);
    GDEX_EXPECT_STR_NE(null, nullptr);
    GDEX_EXPECT_STR_CONTAINS(null, "null");
    GDEX_EXPECT_STR_CONTAINS("(null)", null);
    GDEX_EXPECT_STR_STARTS_WITH(null, "");
    GDEX_EXPECT_STR_ENDS_WITH("(null)", null);
    GDEX_EXPECT_STR_EMPTY(null);
    GDEX_EXPECT_STR_NOT_EMPTY(null);
    GDEX_EXPECT_EQ(std::string(), null);
    GDEX_EXPECT_LE(null, std::string_view());
}
