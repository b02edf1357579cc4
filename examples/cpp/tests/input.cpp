// With no godot-cpp a test cannot hear events, but it can count frames, and the runtime knows what is down.
#ifdef GDEXTEST_ENABLED

#include "gdextest/assert.h"
#include "gdextest/registry.h"

namespace {

// godot-cpp has these as KEY_D and so on.
constexpr int kKeyD = 'D';
constexpr int kMouseButtonExtra = 8;
constexpr int kWheelDown = 5;
constexpr int kJoyButtonX = 2;
constexpr int kJoyAxisLeftY = 1;

} // namespace

GDEX_TEST_ASYNC(input, holds_last_for_their_frames) {
    auto all = ctx.await_frames(39);
    co_await ctx.input().hold_key(kKeyD, 30);
    co_await ctx.input().hold_action("ui_left", 2);
    co_await ctx.input().hold_mouse(kMouseButtonExtra, 3);
    auto last = ctx.input().gamepad(1).hold(kJoyButtonX, 4);
    co_await ctx.await_frames(3);
    GDEX_EXPECT(!all.await_ready() && !last.await_ready());
    co_await last;
    GDEX_EXPECT(all.await_ready());
}

GDEX_TEST_ASYNC(input, a_swipe_lifts_its_finger) {
    const gdextest::TestFinger finger = ctx.input().finger(1);
    co_await finger.swipe(100, 100, 300, 100, 10);
    GDEX_EXPECT_NO_THROW(finger.press(10, 10));
    GDEX_EXPECT_NO_THROW(finger.drag(20, 10));
    GDEX_EXPECT_NO_THROW(finger.release());
}

GDEX_TEST(input, every_device_can_be_used) {
    const gdextest::TestInput input = ctx.input();
    GDEX_EXPECT_NO_THROW(input.set_action_strength("ui_left", 0.5F));
    GDEX_EXPECT_NO_THROW(input.tap_key(kKeyD));
    GDEX_EXPECT_NO_THROW(input.type_text("Zoë"));
    GDEX_EXPECT_NO_THROW(input.move_mouse_by(-30, 5));
    GDEX_EXPECT_NO_THROW(input.scroll(kWheelDown));
    GDEX_EXPECT_NO_THROW(input.gamepad(0).press(kJoyButtonX));
    GDEX_EXPECT_NO_THROW(input.gamepad(0).release(kJoyButtonX));
    GDEX_EXPECT_NO_THROW(input.gamepad(0).set_axis(kJoyAxisLeftY, -1));
}

#endif
