#include <stdexcept>

#include "gdextest/assert.h"
#include "gdextest/registry.h"

namespace {

struct Counter {
    int count = 0;
    int bump() { return ++count; }
    int value() const { return count; }
};

} // namespace

GDEX_TEST(counter, bump_increments) {
    Counter c;
    c.bump();
    GDEX_EXPECT_EQ(c.value(), 1);
}

GDEX_TEST(checks, every_one_can_pass) {
    const std::string word = "word";
    void (*function)() = nullptr;
    GDEX_EXPECT(std::is_same_v<int, int>);
    GDEX_EXPECT_TRUE(word.data());
    GDEX_EXPECT_FALSE(word.empty());
    GDEX_EXPECT_EQ(word.size(), 4);
    GDEX_EXPECT_NE(1, 2);
    GDEX_EXPECT_LT(1, 2);
    GDEX_EXPECT_LE(2, 2);
    GDEX_EXPECT_GT(2, 1);
    GDEX_EXPECT_GE(2, 2);
    GDEX_EXPECT_NEAR(1, 1.5f, 0.5);
    GDEX_EXPECT_NULL(function);
    GDEX_EXPECT_EQ(function, nullptr);
    GDEX_EXPECT_NOT_NULL(&word);
    GDEX_EXPECT_STR_EQ(word, "word");
    GDEX_EXPECT_STR_NE(word.c_str(), "Word");
    GDEX_EXPECT_STR_CONTAINS(word, "or");
    GDEX_EXPECT_STR_STARTS_WITH(word, "wo");
    GDEX_EXPECT_STR_ENDS_WITH(word, "rd");
    GDEX_EXPECT_STR_EMPTY("");
    GDEX_EXPECT_STR_NOT_EMPTY(word);
    GDEX_EXPECT_THROW((void)word.at(9), std::logic_error);
    GDEX_EXPECT_ANY_THROW(throw 1);
    GDEX_EXPECT_NO_THROW((void)word.at(0));
    GDEX_FAIL_IF(false, "never");
    GDEX_FAIL_UNLESS(true, word);
    GDEX_ASSERT_TRUE(true);
    GDEX_ASSERT_FALSE(false);
    GDEX_ASSERT_EQ(1, 1);
    GDEX_ASSERT_NE(1, 2);
    GDEX_ASSERT_NULL(nullptr);
    GDEX_ASSERT_NOT_NULL(&word);
}

GDEX_TEST(checks, operands_are_evaluated_once) {
    Counter counter;
    GDEX_EXPECT_EQ(counter.bump(), 1);
    GDEX_ASSERT_EQ(counter.bump(), 2);
    GDEX_EXPECT_NEAR(counter.bump(), 3, 0);
    GDEX_EXPECT_EQ(counter.value(), 3);
}

GDEX_TEST(checks, a_skip_passes_through_exception_checks) {
    GDEX_EXPECT_ANY_THROW(GDEX_SKIP("shows a skip"));
    GDEX_FAIL("went on after the skip");
}

#ifdef GDEXTEST_ENABLED

GDEX_TEST(checks, a_context_of_ones_own_only_collects) {
    gdextest::TestContext inner;
    [](gdextest::TestContext &ctx) {
        GDEX_EXPECT_EQ(1, 2);
        (void)ctx.await_frames(1);
    }(inner);
    GDEX_ASSERT_EQ(inner.failure_count(), 2);
    GDEX_EXPECT_STR_CONTAINS(inner.failures()[1].message, "used outside an async test run");
    GDEX_EXPECT(ctx.ok());
}

#endif
