// Simulated input, each call handed on to the runtime.

namespace gdextest {

TestInput TestContext::input() const {
    TestInput input;
    // Only the data of a test's own context lasts.
    input.test_ = data_->name ? data_.get() : nullptr;
    return input;
}

// Says whether it did.
template <class Send, class... Arguments>
static bool send_input(const detail::ContextData *test, Here here, Send send, Arguments... arguments) {
    if (detail::fail_if_ended(test, "context", here)) {
        return false;
    }
    detail::accept(send(arguments...), here);
    return true;
}

// For input that lasts. `send` takes the frames after its other arguments.
template <class Send, class... Arguments>
static Awaiter send_timed_input(const detail::ContextData *test, Here here, const char *name, int64_t frames, Send send, Arguments... arguments) {
    if (!send_input(test, here, send, arguments..., frames)) {
        return Awaiter(0, 0);
    }
    const std::string label = name + ("(.., " + std::to_string(frames) + ")");
    // Before and after the run there is no context, and the wait of an empty one is refused.
    const TestContext context = detail::state.context ? *detail::state.context : TestContext();
    return detail::begin_wait(context, abi::WaitKind::Frames, static_cast<double>(frames), {}, label, 0, here);
}

// An ended test's Control may be gone, so it is not touched before that is known.
static void send_to_control(const detail::ContextData *test, Here here, void *control, const std::function<abi::Refusal(uint64_t)> &send) {
    send_input(test, here, [&] { return send(detail::instance_id(control)); });
}

void TestInput::press_action(const std::string &action, float strength, Here here) const { set_action_strength(action, strength, here); }
void TestInput::release_action(const std::string &action, Here here) const { set_action_strength(action, 0, here); }

void TestInput::set_action_strength(const std::string &action, float strength, Here here) const {
    send_input(test_, here, state.host->input_action, abi::text(action), strength);
}

Awaiter TestInput::hold_action(const std::string &action, int64_t frames, Here here) const {
    return send_timed_input(test_, here, "hold_action", frames, state.host->input_hold_action, abi::text(action));
}

void TestInput::press_key(int key, Here here) const { send_input(test_, here, state.host->input_key, key, 0U, true); }
void TestInput::release_key(int key, Here here) const { send_input(test_, here, state.host->input_key, key, 0U, false); }

void TestInput::tap_key(int key, Here here) const {
    if (send_input(test_, here, state.host->input_key, key, 0U, true)) {
        release_key(key, here);
    }
}

Awaiter TestInput::hold_key(int key, int64_t frames, Here here) const {
    return send_timed_input(test_, here, "hold_key", frames, state.host->input_hold_key, key);
}

void TestInput::type_text(const std::string &text, Here here) const { send_input(test_, here, state.host->input_text, abi::text(text)); }

void TestInput::move_mouse(float x, float y, Here here) const { send_input(test_, here, state.host->input_move, x, y); }
void TestInput::move_mouse_by(float x, float y, Here here) const { send_input(test_, here, state.host->input_move_by, abi::Point{ x, y }); }
void TestInput::press_mouse(int button, Here here) const { send_input(test_, here, state.host->input_button, button, true); }
void TestInput::release_mouse(int button, Here here) const { send_input(test_, here, state.host->input_button, button, false); }

Awaiter TestInput::hold_mouse(int button, int64_t frames, Here here) const {
    return send_timed_input(test_, here, "hold_mouse", frames, state.host->input_hold_button, button);
}

void TestInput::scroll(int direction, float factor, Here here) const { send_input(test_, here, state.host->input_scroll, direction, factor); }
void TestInput::hover(void *control, Here here) const { send_to_control(test_, here, control, state.host->input_hover); }
void TestInput::click(void *control, Here here) const { send_to_control(test_, here, control, state.host->input_click); }

void TestGamepad::press(int button, Here here) const { send_input(test_, here, state.host->input_joy_button, device_, button, true); }
void TestGamepad::release(int button, Here here) const { send_input(test_, here, state.host->input_joy_button, device_, button, false); }
void TestGamepad::set_axis(int axis, float value, Here here) const { send_input(test_, here, state.host->input_joy_axis, device_, axis, value); }

Awaiter TestGamepad::hold(int button, int64_t frames, Here here) const {
    return send_timed_input(test_, here, "hold", frames, state.host->input_hold_joy_button, device_, button);
}

void TestFinger::press(float x, float y, Here here) const { send_input(test_, here, state.host->input_touch, index_, abi::Point{ x, y }); }
void TestFinger::drag(float x, float y, Here here) const { send_input(test_, here, state.host->input_drag, index_, abi::Point{ x, y }); }
void TestFinger::release(Here here) const { send_input(test_, here, state.host->input_lift, index_); }

void TestFinger::tap(void *control, Here here) const {
    send_to_control(test_, here, control, [this](uint64_t id) { return state.host->input_tap(index_, id); });
}

Awaiter TestFinger::swipe(float from_x, float from_y, float to_x, float to_y, int64_t frames, Here here) const {
    return send_timed_input(test_, here, "swipe", frames, state.host->input_swipe, index_, abi::Point{ from_x, from_y }, abi::Point{ to_x, to_y });
}

} // namespace gdextest
