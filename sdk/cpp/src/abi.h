// The C ABI of gdextest's runtime. The crate gdextest-abi defines it and documents each entry.
// Generated from that crate: `UPDATE_DOCS=1 cargo test -p gdextest-protocol --test cpp_header` writes it again.

#pragma once

#include <cstddef>
#include <cstdint>

namespace gdextest::abi {

constexpr static const uint32_t kVersion = 4;

constexpr static const uint32_t kIgnore = 1;

constexpr static const uint32_t kRealTime = (1 << 1);

constexpr static const uint32_t kAlone = (1 << 2);

constexpr static const uint32_t kAllowErrors = (1 << 3);

constexpr static const uint32_t kAllowPanics = (1 << 4);

constexpr static const uint32_t kAllowLeaks = (1 << 5);

constexpr static const uint32_t kIsolate = (1 << 6);

constexpr static const uint32_t kIsolateSuite = (1 << 7);

enum class WaitKind : uint32_t {
    Frames,
    PhysicsFrames,
    GameSeconds,
    WallSeconds,
    Condition,
    Signal,
};

enum class Step : uint32_t {
    Done,
    Waiting,
    Woken,
};

struct Text {
    const uint8_t *start;
    size_t length;
};

struct Place {
    Text file;
    uint32_t line;
};

struct Budgets {
    uint64_t wait_timeout_ms;
    uint64_t test_timeout_ms;
    uint32_t flaky_retries;
};

using Refusal = Text;

struct SignalName {
    uint64_t object;
    Text name;
};

struct Wait {
    WaitKind kind;
    double amount;
    SignalName signal;
    Text label;
    Place place;
};

struct Point {
    float x;
    float y;
};

struct Region {
    int32_t x;
    int32_t y;
    int32_t width;
    int32_t height;
};

struct Tolerance {
    bool has_color;
    int64_t color;
    int64_t pixels;
    const Region *masks;
    size_t mask_count;
};

struct Host {
    void (*fail)(Place, Text message);
    void (*fail_unequal)(Place, Text headline, Text left, Text right);
    void (*skip)(Text reason);
    uint64_t (*panicked)(Place, Text message);
    void (*caught)(uint64_t ticket);
    void (*expect_error)(Place, Text text);
    Budgets (*budgets)();
    Refusal (*wait_begin)(const Wait*, uint64_t *id);
    bool (*wait_poll)(uint64_t id, uint64_t timeout_ms);
    void (*wait_end)(uint64_t id, void *arguments);
    void (*add_teardown)(void (*run)(void*), void *data);
    Refusal (*track_object)(Place, uint64_t object);
    Refusal (*track_ref)(Place, uint64_t object, uint32_t handles);
    Refusal (*free_at_teardown)(uint64_t object);
    Refusal (*add_child)(uint64_t node);
    Refusal (*instantiate)(Text path, uint64_t *node);
    Refusal (*mount)(uint64_t node);
    Refusal (*signal_watch)(SignalName);
    Refusal (*signal_unwatch)(SignalName);
    Refusal (*signal_reset)(SignalName);
    void (*signal_reset_all)();
    Refusal (*signal_count)(SignalName, size_t *count);
    Refusal (*signal_arguments)(SignalName, size_t emission, void *arguments);
    Refusal (*input_action)(Text action, float strength);
    Refusal (*input_key)(int32_t keycode, uint32_t unicode, bool pressed);
    Refusal (*input_move)(float x, float y);
    Refusal (*input_hover)(uint64_t control);
    Refusal (*input_button)(int32_t button, bool pressed);
    Refusal (*wait_within)(uint64_t id, double seconds);
    Refusal (*expect_quit)(Place);
    void (*ended_pending_work)();
    void (*thrown)(size_t exception);
    void (*fail_thrown)(Place, Text message, size_t exception);
    void (*catching)();
    Refusal (*input_text)(Text text);
    Refusal (*input_click)(uint64_t control);
    Refusal (*input_move_by)(Point offset);
    Refusal (*input_scroll)(int64_t button, float factor);
    Refusal (*input_joy_button)(int64_t device, int64_t button, bool pressed);
    Refusal (*input_joy_axis)(int64_t device, int64_t axis, float value);
    Refusal (*input_touch)(int64_t finger, Point position);
    Refusal (*input_drag)(int64_t finger, Point position);
    Refusal (*input_lift)(int64_t finger);
    Refusal (*input_tap)(int64_t finger, uint64_t control);
    Refusal (*input_swipe)(int64_t finger, Point from, Point to, int64_t frames);
    Refusal (*input_hold_action)(Text action, int64_t frames);
    Refusal (*input_hold_key)(int64_t keycode, int64_t frames);
    Refusal (*input_hold_button)(int64_t button, int64_t frames);
    Refusal (*input_hold_joy_button)(int64_t device, int64_t button, int64_t frames);
    Refusal (*screenshot)(Place, uint64_t viewport, uint64_t *wait, uint64_t *image);
    Refusal (*expect_screenshot)(Place, uint64_t image, Text name, const Tolerance*);
};

struct Case {
    Text suite;
    Text name;
    Place place;
    Text tags;
    Text ignore_reason;
    uint64_t timeout_ms;
    uint32_t flags;
};

struct Suite {
    uint32_t abi_version;
    size_t (*attach)(const Host *host);
    Case (*describe)(size_t index);
    void (*before_run)();
    void (*after_run)();
    void (*select)(size_t index);
    Step (*resume)();
    void (*stop)();
};

}  // namespace gdextest::abi

namespace gdextest::abi {
constexpr const char *kSuiteVariable = "GDEXTEST_SUITE";
}
