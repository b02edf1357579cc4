// Parameterized tests, tags by name, timeouts and reasons to ignore.

#include <memory>
#include <string>
#include <vector>

#include "gdextest/assert.h"
#include "gdextest/registry.h"

GDEX_TEST_P(text, has_a_length, (const std::string &text, int length), GDEX_CASE(empty, "", 0), GDEX_CASE(word, "word", 4)) {
    GDEX_EXPECT_EQ(text.size(), length);
}

GDEX_TEST_T(options, can_be_mixed, TAG_SLOW | GDEX_TAG("network") | GDEX_TIMEOUT_MS(5000)) { GDEX_EXPECT(true); }

GDEX_TEST_T(options, not_ready, GDEX_IGNORE("needs the new server")) { GDEX_FAIL("ran"); }

GDEX_TEST_P(options, stand_among_cases, (std::unique_ptr<int> owned, const std::vector<int> &items),
        GDEX_CASE(0, std::make_unique<int>(0), {}), GDEX_TAG("network"), GDEX_CASE(1, std::make_unique<int>(3), { 7, 8, 9 })) {
    GDEX_EXPECT_EQ(*owned, items.size());
}

#ifdef GDEXTEST_ENABLED

GDEX_TEST_ASYNC_P(text, outlives_a_wait, (const std::string &text), GDEX_CASE(long, std::string(100, 'a')), GDEX_TIMEOUT_MS(5000)) {
    co_await ctx.await_frames(1);
    const std::string over_freed_memory(100, 'b');
    GDEX_EXPECT_EQ(text, std::string(over_freed_memory.size(), 'a'));
}

#endif
