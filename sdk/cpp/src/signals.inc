// SignalMonitor, await_signal and await_coroutine.

#ifdef GDEXTEST_GODOT_CPP

namespace gdextest {

static std::vector<godot::Variant> unpack(const godot::Variant &packed) {
    const godot::Array array = packed.get_type() == godot::Variant::ARRAY ? godot::Array(packed) : godot::Array();
    std::vector<godot::Variant> arguments;
    for (int64_t index = 0; index < array.size(); ++index) {
        arguments.push_back(array[index]);
    }
    return arguments;
}

std::vector<godot::Variant> SignalAwaiter::await_resume() {
    godot::Variant arguments;
    if (is_open()) {
        state.host->wait_end(std::exchange(id_, 0), arguments._native_ptr());
    }
    return unpack(arguments);
}

SignalAwaiter await_signal(const TestContext &ctx, godot::Object *emitter, const godot::String &signal, int64_t timeout_ms, Here here) {
    const bool live = is_live(&ctx.data());
    if (live && !emitter) {
        TestContext::abort_test(here.file, here.line, detail::fault_of_live_emitter(emitter, signal));
    }
    const std::string name = to_std_string(signal);
    const abi::SignalName awaited{ live ? detail::instance_id(emitter) : 0, abi::text(name) };
    return SignalAwaiter(detail::begin_wait(ctx, abi::WaitKind::Signal, 0, awaited, "await_signal(\"" + name + "\")", timeout_ms, here));
}

godot::Variant CoroutineAwaiter::await_resume() {
    const std::vector<godot::Variant> returned = SignalAwaiter::await_resume();
    return returned.empty() ? value_ : returned.front();
}

CoroutineAwaiter await_coroutine(const TestContext &ctx, const godot::Variant &call, int64_t timeout_ms, Here here) {
    godot::Object *suspended = call.get_type() == godot::Variant::OBJECT ? call.get_validated_object() : nullptr;
    if (!suspended || !suspended->is_class("GDScriptFunctionState")) {
        return { Awaiter(0, 0), call };
    }
    const abi::SignalName completed{ detail::instance_id(suspended), abi::text("completed") };
    return { detail::begin_wait(ctx, abi::WaitKind::Signal, 0, completed, "await_coroutine(..)", timeout_ms, here), godot::Variant() };
}

// The engine frees a class's instance together with its object. So a context's monitor, which is never
// freed because a reference to it may be kept, only borrows a plain Object until its teardown.
SignalMonitor &TestContext::signals() const {
    SignalMonitor *&current = data_->signals;
    if (has_ended(data_.get())) {
        const std::lock_guard lock(detail::any_thread);
        return *(current ? current : current = ::new SignalMonitor(*this, nullptr));
    }
    if (!current || !current->_owner) {
        // For tests that make a monitor themselves. Only now, since a project's own entry may have registered it.
        if (!godot::ClassDB::class_exists(SignalMonitor::get_class_static())) {
            godot::ClassDB::register_class<SignalMonitor>();
        }
        godot::Object *borrowed = memnew(godot::Object);
        current = ::new SignalMonitor(*this, borrowed->_owner);
        add_teardown([monitor = current, borrowed] {
            monitor->remove_all();
            monitor->emitters_.clear();
            monitor->_owner = nullptr;
            memdelete(borrowed);
        });
    }
    return *current;
}

SignalMonitor::SignalMonitor(const TestContext &context, godot::GodotObject *borrowed) : godot::Object(borrowed), context_(context) {}

void SignalMonitor::fail(const std::string &message, Here here) const {
    if (context_) {
        context_->fail(here.file, here.line, message);
    } else {
        detail::fail_running_test(here.file, here.line, message);
    }
}

bool SignalMonitor::is_usable(Here here) const {
    if (context_ && fail_if_ended(&context_->data(), "signal monitor", here)) {
        return false;
    }
    if (!_owner) {
        fail("this signal monitor is used after its teardown, which was added by the first ctx.signals()", here);
    }
    return _owner != nullptr;
}

// Ends the test, unless this is the monitor of a context that only collects.
void SignalMonitor::refuse(const std::string &message, Here here) const {
    if (!context_ || is_live(&context_->data())) {
        TestContext::abort_test(here.file, here.line, message);
    }
    fail(message, here);
}

const SignalMonitor::Watch *SignalMonitor::find(godot::Object *emitter, const godot::String &signal, Here here) const {
    if (!is_usable(here)) {
        return nullptr;
    }
    if (const auto watch = watched_.find({ emitter, to_std_string(signal) }); watch != watched_.end()) {
        return fail_if_ended(watch->second.test, "record of a signal", here) ? nullptr : &*watch;
    }
    const auto known = emitters_.find(emitter);
    if (const std::string fault = detail::fault_of_any_emitter(emitter, signal, known == emitters_.end() ? nullptr : &known->second); !fault.empty()) {
        fail(fault, here);
    }
    return nullptr;
}

template <class Watch> static abi::SignalName name_of(const Watch &watch) { return { watch.second.emitter, abi::text(watch.first.second) }; }

size_t SignalMonitor::count_of(const Watch &watch, Here here) const {
    size_t count = 0;
    if (const abi::Refusal refusal = state.host->signal_count(name_of(watch), &count); refusal.length > 0) {
        fail(abi::read(refusal), here);
    }
    return count;
}

void SignalMonitor::add(godot::Object *emitter, const godot::String &signal, int expected, Here here) {
    if (!is_usable(here)) {
        return;
    }
    if (const std::string fault = detail::fault_of_live_emitter(emitter, signal); !fault.empty()) {
        return refuse(fault, here);
    }
    detail::remember(emitters_[emitter], *emitter, signal);
    const SignalData data{ emitter->get_instance_id(), expected, {}, state.running, to_std_string(emitter->get_class()) };
    accept(state.host->signal_watch(name_of(*watched_.insert_or_assign({ emitter, to_std_string(signal) }, data).first)), here);
}

void SignalMonitor::add_all(godot::Object *emitter, const std::vector<godot::String> &signals, int expected, Here here) {
    if (!emitter && signals.empty() && is_usable(here)) {
        refuse("the emitter is null", here);
    }
    for (const godot::String &signal : signals) {
        add(emitter, signal, expected, here);
    }
}

void SignalMonitor::remove(godot::Object *emitter, const godot::String &signal, Here here) {
    if (const Watch *watch = find(emitter, signal, here)) {
        state.host->signal_unwatch(name_of(*watch));
        watched_.erase(watched_.find(watch->first));
    }
}

void SignalMonitor::remove_all() {
    for (const Watch &watch : std::exchange(watched_, {})) {
        // The runtime dropped an ended test's watches, and the same signal may now be another test's.
        if (!has_ended(watch.second.test)) {
            state.host->signal_unwatch(name_of(watch));
        }
    }
}

void SignalMonitor::reset(godot::Object *emitter, const godot::String &signal, Here here) {
    if (const Watch *watch = find(emitter, signal, here)) {
        state.host->signal_reset(name_of(*watch));
        watch->second.history.clear();
    }
}

void SignalMonitor::reset_all(Here here) {
    if (is_usable(here)) {
        for (const auto &[key, data] : watched_) {
            reset(key.first, godot::String::utf8(key.second.c_str()), here);
        }
    }
}

const std::vector<std::vector<godot::Variant>> &SignalMonitor::get_emission_history(godot::Object *emitter, const godot::String &signal, Here here) const {
    static const std::vector<std::vector<godot::Variant>> kNone;
    const Watch *watch = find(emitter, signal, here);
    if (!watch) {
        return kNone;
    }
    auto &history = watch->second.history;
    for (const size_t count = count_of(*watch, here); history.size() < count;) {
        godot::Variant arguments;
        state.host->signal_arguments(name_of(*watch), history.size(), arguments._native_ptr());
        history.push_back(unpack(arguments));
    }
    return history;
}

int SignalMonitor::get_emission_count(godot::Object *emitter, const godot::String &signal, Here here) const {
    return static_cast<int>(get_emission_history(emitter, signal, here).size());
}

bool SignalMonitor::was_emitted(godot::Object *emitter, const godot::String &signal, Here here) const {
    return get_emission_count(emitter, signal, here) > 0;
}

std::vector<godot::Variant> SignalMonitor::get_last_arguments(godot::Object *emitter, const godot::String &signal, Here here) const {
    const auto &history = get_emission_history(emitter, signal, here);
    return history.empty() ? std::vector<godot::Variant>() : history.back();
}

godot::Variant SignalMonitor::get_argument(godot::Object *emitter, const godot::String &signal, size_t emission, size_t argument, Here here) const {
    const auto &history = get_emission_history(emitter, signal, here);
    return emission < history.size() && argument < history[emission].size() ? history[emission][argument] : godot::Variant();
}

bool SignalMonitor::evaluate(Here here) const {
    if (!is_usable(here)) {
        return false;
    }
    // Sorted, since the order of the watches is that of their emitters' addresses.
    std::multiset<std::string> wrong;
    for (const Watch &watch : watched_) {
        if (fail_if_ended(watch.second.test, "record of a signal", here)) {
            return false;
        }
        if (const size_t count = count_of(watch, here); !std::cmp_equal(count, watch.second.expected)) {
            wrong.insert("\n  evaluate() on line " + std::to_string(here.line) + ": `" + watch.first.second + "` of " + watch.second.class_name +
                    " was emitted " + std::to_string(count) + (count == 1 ? " time" : " times") + ", expected " + std::to_string(watch.second.expected));
        }
    }
    std::string note;
    for (const std::string &line : wrong) {
        note += line;
    }
    detail::leave_note(note);
    return wrong.empty();
}

} // namespace gdextest

#endif
