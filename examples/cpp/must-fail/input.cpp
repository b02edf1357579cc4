// Input that no device could give.
#ifdef GDEXTEST_ENABLED

#include <cmath>

#include "gdextest/assert.h"
#include "gdextest/registry.h"

GDEX_TEST(input, strength) { ctx.input().set_action_strength("ui_left", 2); }
GDEX_TEST(input, key) { ctx.input().tap_key(-7); }
GDEX_TEST(input, offset) { ctx.input().move_mouse_by(1, INFINITY); }
GDEX_TEST(input, wheel) { ctx.input().scroll(1); }
GDEX_TEST(input, factor) { ctx.input().scroll(5, -1); }
GDEX_TEST(input, no_control) { ctx.input().hover(nullptr); }
GDEX_TEST(input, gamepad) { ctx.input().gamepad(16).press(0); }
GDEX_TEST(input, gamepad_button) { ctx.input().gamepad(0).release(128); }
GDEX_TEST(input, trigger) { ctx.input().gamepad(0).set_axis(4, -1); }
GDEX_TEST(input, finger) { ctx.input().finger(-1).press(0, 0); }
GDEX_TEST(input, finger_up) { ctx.input().finger(2).release(); }
GDEX_TEST_ASYNC(input, swipe) { co_await ctx.input().finger(0).swipe(0, 0, 7, NAN, 5); }
GDEX_TEST_ASYNC(input, frames) { co_await ctx.input().hold_action("ui_left", -1); }
GDEX_TEST(input, hold_with_no_wait) { (void)ctx.input().hold_key('A', 5); }
GDEX_TEST(input, mouse_button) { ctx.input().press_mouse(99); }

#endif
