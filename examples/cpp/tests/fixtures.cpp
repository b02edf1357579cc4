// Fixtures and hooks. What needs more than a plain test does is inside `#ifdef GDEXTEST_ENABLED`.

#include <string>
#include <vector>

#include "gdextest/assert.h"
#include "gdextest/fixture.h"

struct Inventory : gdextest::TestFixture {
    std::vector<std::string> items;

    void set_up() override { items.emplace_back("sword"); }
    void tear_down() override { GDEX_EXPECT_LE(items.size(), 2); }
};

GDEX_TEST_F(Inventory, takes_an_item) {
    items.emplace_back("shield");
    GDEX_EXPECT_EQ(items.size(), 2);
}

GDEX_TEST_F(Inventory, is_new_for_each_test, TAG_INTEGRATION) { GDEX_EXPECT_EQ(items.size(), 1); }

static int saves = 0;

GDEX_BEFORE_EACH(saving) { saves = 1; }
GDEX_AFTER_EACH(saving) { saves = 0; }

GDEX_TEST(saving, starts_with_one_save) { GDEX_EXPECT_EQ(saves, 1); }

GDEX_TEST(other_suites, have_none_of_its_hooks) { GDEX_EXPECT_EQ(saves, 0); }

#ifdef GDEXTEST_ENABLED

static std::string steps;

GDEX_AFTER_EACH(Ordered) { steps += "after-1 "; }
GDEX_BEFORE_EACH(Ordered) { steps += "before-1 "; }
GDEX_BEFORE_EACH_ASYNC(Ordered) {
    co_await ctx.await_frames(2);
    steps += "before-2 ";
}
GDEX_AFTER_EACH(Ordered) { steps += "after-2 "; }

// These two are for every test in the library.
GDEX_BEFORE_EACH() { steps = "before-all "; }
GDEX_AFTER_EACH() { steps += "after-all "; }

struct Ordered : gdextest::TestFixture {
    Ordered() { steps += "constructor "; }
    ~Ordered() override {
        GDEX_EXPECT_EQ(steps, "before-all before-1 before-2 constructor set_up set_up_async body tear_down after-2 after-1 after-all teardown ");
    }

    void set_up() override {
        ctx.add_teardown([] { steps += "teardown "; });
        steps += "set_up ";
    }
    gdextest::Task set_up_async() override {
        co_await ctx.await_frames(2);
        steps += "set_up_async ";
    }
    void tear_down() override { steps += "tear_down "; }
};

GDEX_TEST_F(Ordered, around_a_plain_test) { steps += "body "; }

GDEX_TEST_ASYNC_F(Ordered, around_an_async_test) {
    co_await ctx.await_frames(1);
    steps += "body ";
}

GDEX_TEST_F(Ordered, around_each_attempt, TAG_FLAKY) {
    static int attempts = 0;
    steps += "body ";
    GDEX_ASSERT_EQ(++attempts, 2);
}

GDEX_BEFORE_EACH(skipped) { GDEX_SKIP("by its hook"); }
GDEX_TEST(skipped, by_a_hook) { GDEX_FAIL("the body ran"); }

#endif
