// Each test here must fail. The CLI's tests hold the report that they give.

#include <cmath>
#include <cstdlib>
#include <stdexcept>

#include "gdextest/assert.h"
#include "gdextest/registry.h"

namespace game {
struct Cell {
    int index;
    bool operator==(const Cell &) const = default;
};
struct Opaque {
    int secret;
    bool operator==(const Opaque &) const = default;
};
enum class Mode { kEasy, kHard };
} // namespace game

namespace gdextest {
std::string stringify(const game::Cell &cell) { return "cell " + std::to_string(cell.index); }
} // namespace gdextest

GDEX_TEST(checks, every_one_can_fail) {
    const std::string word = "word";
    const char *null = nullptr;
    GDEX_EXPECT(1 == 2);
    GDEX_EXPECT_TRUE(null);
    GDEX_EXPECT_FALSE(true);
    GDEX_EXPECT_EQ(word.size(), 5);
    GDEX_EXPECT_NE(true, true);
    GDEX_EXPECT_LT(1, 1);
    GDEX_EXPECT_LE(0.1 + 0.2, 0.3);
    GDEX_EXPECT_GT(1, 1);
    GDEX_EXPECT_GE(1, 2);
    GDEX_EXPECT_NEAR(1, 2, 0.5);
    GDEX_EXPECT_NEAR(NAN, 0, INFINITY);
    GDEX_EXPECT_NULL(&word);
    GDEX_EXPECT_NOT_NULL(null);
    GDEX_EXPECT_STR_EQ(word, null);
    GDEX_EXPECT_STR_NE(word, "word");
    GDEX_EXPECT_STR_CONTAINS(word, "x");
    GDEX_EXPECT_STR_STARTS_WITH(word, "d");
    GDEX_EXPECT_STR_ENDS_WITH(word, "w");
    GDEX_EXPECT_STR_EMPTY(word);
    GDEX_EXPECT_STR_NOT_EMPTY("");
    GDEX_EXPECT_THROW((void)word, std::logic_error);
    GDEX_EXPECT_THROW(throw 1, std::logic_error);
    GDEX_EXPECT_ANY_THROW((void)word);
    GDEX_EXPECT_NO_THROW(throw std::runtime_error("boom"));
    GDEX_EXPECT_NO_THROW(throw 1);
    GDEX_FAIL("plain");
    GDEX_FAIL_IF(true, word);
    GDEX_FAIL_UNLESS(false, word);
}

GDEX_TEST(checks, values_are_readable) {
    GDEX_EXPECT_EQ(game::Cell{ 1 }, game::Cell{ 2 });
    GDEX_EXPECT_EQ(game::Opaque{ 1 }, game::Opaque{ 2 });
    GDEX_EXPECT_EQ(game::Mode::kEasy, game::Mode::kHard);
    GDEX_EXPECT_EQ(std::vector<game::Cell>(2), std::vector<game::Cell>());
}

#define MUST_END(name, ...)        \
    GDEX_TEST(fatal, name) {       \
        __VA_ARGS__;               \
        GDEX_FAIL("did not end"); \
    }
MUST_END(is_true, GDEX_ASSERT_TRUE(false))
MUST_END(is_false, GDEX_ASSERT_FALSE(true))
MUST_END(equal, GDEX_ASSERT_EQ(1, 2))
MUST_END(unequal, GDEX_ASSERT_NE(1, 1))
MUST_END(null, GDEX_ASSERT_NULL(&ctx))
MUST_END(not_null, GDEX_ASSERT_NOT_NULL(nullptr))
MUST_END(abort, GDEX_EXPECT_ANY_THROW(GDEX_ABORT_TEST("on purpose")))
MUST_END(exception, throw std::runtime_error("stray"))
MUST_END(failure_then_skip, GDEX_FAIL("first"); GDEX_SKIP("too late"))
MUST_END(unknown_action, ctx.input().press_action("jmup"))

GDEX_TEST(runtime, teardowns_run_in_reverse_past_one_that_throws) {
    ctx.add_teardown([&] { GDEX_FAIL("added first"); });
    ctx.add_teardown([] { throw std::runtime_error("added last"); });
}

GDEX_TEST(runtime, an_expected_error_never_comes) { ctx.expect_error("never"); }

GDEX_TEST_ASYNC(runtime, a_wait_times_out_and_its_locals_outlive_the_teardowns) {
    const std::string local = "still alive when the teardown runs";
    ctx.add_teardown([&] { GDEX_FAIL(local); });
    co_await ctx.await_frames(1'000'000'000, 50);
    GDEX_FAIL("went on");
}

GDEX_TEST_ASYNC(runtime, an_exception_after_a_wait) {
    co_await ctx.await_frames(1);
    throw std::runtime_error("late");
}

GDEX_TEST(runtime, a_crash) { std::abort(); }

GDEX_TEST(runtime, a_hang) {
    for (volatile bool forever = true; forever;) {}
}

GDEX_TEST(runtime, runs_after_them) { GDEX_FAIL("ran"); }

static int first_of(const volatile int *numbers) {
    return *numbers; // NOLINT(clang-analyzer-core.NullDereference): the fault under test.
}

GDEX_TEST(faults, a_crash_in_a_helper) { GDEX_EXPECT_EQ(first_of(nullptr), 1); }
