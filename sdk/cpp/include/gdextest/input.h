// Simulated input, which `ctx.input()` gives.
#pragma once

#include "gdextest/async.h"

#ifdef GDEXTEST_ENABLED

#include <cstdint>
#include <string>

namespace gdextest {

class TestContext;

// One gamepad. Buttons and axes are Godot's constants, such as JOY_BUTTON_A and JOY_AXIS_LEFT_X.
class TestGamepad {
public:
    void press(int button, Here here = Here()) const;
    void release(int button, Here here = Here()) const;
    // Presses the button now, and releases it after this many frames.
    Awaiter hold(int button, int64_t frames, Here here = Here()) const;
    // A stick goes from -1 to 1, and a trigger from 0 to 1. It stays there until it is set again.
    void set_axis(int axis, float value, Here here = Here()) const;

private:
    friend class TestInput;

    TestGamepad(const detail::ContextData *test, int device) : test_(test), device_(device) {}

    const detail::ContextData *test_;
    int device_;
};

// One finger on a touch screen. Positions are in the root viewport.
class TestFinger {
public:
    void press(float x, float y, Here here = Here()) const;
    // Moves the finger, which must be down, to this position.
    void drag(float x, float y, Here here = Here()) const;
    void release(Here here = Here()) const;
    // Touches the middle of a godot::Control that is on the screen, and lets go.
    void tap(void *control, Here here = Here()) const;
    // Presses now, drags an equal step at each of this many frames, and releases.
    Awaiter swipe(float from_x, float from_y, float to_x, float to_y, int64_t frames, Here here = Here()) const;

private:
    friend class TestInput;

    TestFinger(const detail::ContextData *test, int index) : test_(test), index_(index) {}

    const detail::ContextData *test_;
    int index_;
};

// Sends input as a device would. Whatever is still held when the test ends is released.
// Keys and buttons are Godot's constants, such as KEY_SPACE and MOUSE_BUTTON_LEFT.
// Each `hold_` presses now, and releases after that many frames.
class TestInput {
public:
    void press_action(const std::string &action, float strength = 1, Here here = Here()) const;
    void release_action(const std::string &action, Here here = Here()) const;
    // From 0, released, to 1.
    void set_action_strength(const std::string &action, float strength, Here here = Here()) const;
    Awaiter hold_action(const std::string &action, int64_t frames, Here here = Here()) const;

    // Shift, Ctrl, Alt and Meta apply to other events while they are held.
    void press_key(int key, Here here = Here()) const;
    void release_key(int key, Here here = Here()) const;
    void tap_key(int key, Here here = Here()) const;
    Awaiter hold_key(int key, int64_t frames, Here here = Here()) const;
    // Types UTF-8 into the Control that has the focus.
    void type_text(const std::string &text, Here here = Here()) const;

    // Moves the pointer to a position in the root viewport.
    void move_mouse(float x, float y, Here here = Here()) const;
    // Sends a motion whose `relative` is this offset, also while the mouse is captured.
    void move_mouse_by(float x, float y, Here here = Here()) const;
    void press_mouse(int button, Here here = Here()) const;
    void release_mouse(int button, Here here = Here()) const;
    Awaiter hold_mouse(int button, int64_t frames, Here here = Here()) const;
    // Turns the wheel at the pointer, in a direction such as MOUSE_BUTTON_WHEEL_DOWN. One notch has a factor of 1.
    void scroll(int direction, float factor = 1, Here here = Here()) const;
    // These two go to the middle of a godot::Control that is on the screen.
    void hover(void *control, Here here = Here()) const;
    void click(void *control, Here here = Here()) const;

    // The first of each has the number 0.
    TestGamepad gamepad(int device) const { return { test_, device }; }
    TestFinger finger(int index) const { return { test_, index }; }

private:
    friend class TestContext;

    const detail::ContextData *test_ = nullptr;
};

} // namespace gdextest

#endif
