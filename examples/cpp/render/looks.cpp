// Screenshots. `tests.sources = ["render/*.cpp"]` selects this file.

#include "gdextest/assert.h"
#include "gdextest/registry.h"

GDEX_TEST_ASYNC_T(looks, an_empty_scene_has_the_clear_colour, TAG_RENDER) {
    const gdextest::Screenshot shot = co_await ctx.screenshot();
    GDEX_EXPECT_SCREENSHOT(shot, "empty");
    GDEX_EXPECT_SCREENSHOT(shot, "empty", { .tolerance = 8, .masks = { { 0, 0, 100, 20 } } });
}
