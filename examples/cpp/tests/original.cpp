// What compiles under the C++ gdextest, whose checks are written out in the test's own scope.
#ifdef GDEXTEST_ENABLED

#include <memory>
#include <ostream>

#include "gdextest/adapter.h"
#include "gdextest/assert.h"
#include "gdextest/runner.h"

namespace library {
struct Size {
    int cells;
    // A check that missed the operators below would compare by this.
    operator bool() const { return true; }
};
inline std::ostream &operator<<(std::ostream &out, const Size &size) { return out << size.cells; }

enum class Level { kLow, kHigh };

struct Lax {
    int value;
    bool operator==(int other) { return value == other; }
    explicit operator double() { return value; }
};

struct Name {
    operator std::string() const { return "name"; }
    operator std::string_view() const { return "name"; }
};

struct Limits {
    static const int kUndefined = 3;
};

struct Shape {
    bool operator==(const Shape &) const { return false; }
};
struct Square : Shape {};

struct Special {
    bool operator==(const Special &) const = default;
};
} // namespace library

namespace {
bool operator==(const library::Size &a, const library::Size &b) { return a.cells == b.cells; }
bool operator<(const library::Size &a, const library::Size &b) { return a.cells < b.cells; }
bool operator==(const library::Size &size, std::nullptr_t) { return size.cells == 0; }
bool operator==(const library::Square &, const library::Square &) { return true; }
bool operator==(const std::vector<library::Name> &a, const std::vector<library::Name> &b) { return a.size() == b.size(); }
bool operator==(library::Level level, int number) { return static_cast<int>(level) == number; }
} // namespace

template <> std::string gdextest::stringify(const library::Special &) { return "special"; }

using namespace gdextest;

// Names that the SDK must leave free beside the directive above.
struct TestFixture {};
struct Options : TestFixture {};

GDEX_TEST(original, operators_are_found_where_the_check_is) {
    const library::Size none{ 0 };
    const library::Size one{ 1 };
    GDEX_EXPECT_EQ(one, one);
    GDEX_EXPECT_NE(one, none);
    GDEX_EXPECT_LT(none, one);
    GDEX_EXPECT_NULL(none);
    GDEX_ASSERT_NOT_NULL(one);
    GDEX_EXPECT_EQ(library::Level::kHigh, 1);
    GDEX_EXPECT_EQ(library::Square(), library::Square());
    GDEX_EXPECT_EQ(std::vector<library::Name>(1), std::vector<library::Name>(1));
}

static void nothing(TestContext &) {}

GDEX_TEST(original, operands_of_every_sort) {
    const auto owned = std::make_unique<int>(1);
    library::Lax lax{ 2 };
    volatile int changing = 3;
    int *volatile pointer = owned.get();
    const int items[] = { 1 };
    const TestFn function = nothing;
    GDEX_ASSERT_NOT_NULL(owned);
    GDEX_ASSERT_NULL(std::unique_ptr<int>());
    GDEX_EXPECT_NE(owned, nullptr);
    GDEX_EXPECT_NULL(Teardown());
    GDEX_EXPECT_EQ(lax, 2);
    GDEX_EXPECT_NEAR(lax, changing, 1);
    GDEX_EXPECT_EQ(changing, library::Limits::kUndefined);
    GDEX_EXPECT_NEAR(library::Limits::kUndefined, 3, 0);
    GDEX_EXPECT_EQ(pointer, owned.get());
    GDEX_EXPECT_EQ(items, &items[0]);
    GDEX_EXPECT_NOT_NULL(items);
    GDEX_EXPECT_EQ(function, nothing);
    GDEX_EXPECT_NOT_NULL(&library::Size::cells);
    GDEX_EXPECT_EQ(std::vector<bool>(1)[0], false);
    GDEX_EXPECT_STR_EQ(library::Name(), "name");
}

GDEX_TEST(original, names_have_their_types) {
    const std::vector<std::string> &leaks = ctx.resource_failures();
    const auto [suite, name, fn, async_fn, tags, file, line] = TestCase{ "s", "n", nothing, nullptr, TAG_UNIT | TAG_SLOW, "f", 1 };
    const std::string shown = stringify(1.0) + stringify(std::string("a")) + stringify("b") + stringify(true) + stringify(library::Special());
    GDEX_EXPECT(leaks.empty());
    GDEX_EXPECT_EQ(tags, 9);
    GDEX_EXPECT_EQ(shown, "1a\"b\"truespecial");
    GDEX_EXPECT_EQ(stringify(library::Size{ 42 }), "42");
}

static Task step(const TestContext &ctx, int &steps) {
    if (++steps % 100'000 == 0) {
        co_await ctx.await_frames(1);
    }
}

static Task nested_step(const TestContext &ctx, int &steps) { co_await step(ctx, steps); }

GDEX_TEST_ASYNC(async, awaiting_in_a_loop_takes_no_stack) {
    int steps = 0;
    for (int count = 0; count < 500'000; ++count) {
        co_await nested_step(ctx, steps);
    }
    GDEX_EXPECT_EQ(steps, 500'000);
}

#endif
