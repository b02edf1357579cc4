// TestContext and its waits, each handed on to the runtime.

#include <algorithm>
#include <cstdio>

namespace gdextest {

using detail::accept;
using detail::fail_if_ended;
using detail::has_ended;
using detail::is_live;
using detail::state;

void detail::report(const char *file, int line, const std::string &message) {
    if (state.host) {
        state.host->fail(abi::place(file, line), abi::text(message));
    } else {
        // Before the run, the supervisor reads errors from the output, in the engine's own form.
        std::fprintf(stderr, "ERROR: %s\n   at: gdextest (%s:%d)\n", message.c_str(), file, line);
    }
}

void detail::guard(const char *file, int line, const char *what, const std::function<void()> &code) {
    try {
        code();
    } catch (const EndOfTest &) {
    } catch (...) {
        report_exception(file, line, what + current_exception_text());
    }
}

void detail::accept(abi::Refusal refusal, Here here) {
    if (refusal.length > 0) {
        TestContext::abort_test(here.file, here.line, abi::read(refusal));
    }
}

// So that a check that holds takes no lock.
static thread_local bool has_note = false;

void detail::leave_note(const std::string &note) {
    ContextData *running = state.running;
    has_note = running && !note.empty();
    if (has_note) {
        const std::lock_guard lock(any_thread);
        running->note = note;
    }
}

static std::string take_note() {
    detail::ContextData *running = state.running;
    return std::exchange(has_note, false) && running ? std::exchange(running->note, {}) : "";
}

static void record_failure(detail::ContextData &data, const char *file, int line, std::string message) {
    const std::lock_guard lock(detail::any_thread);
    message += take_note();
    if (data.name) {
        detail::report(file, line, is_live(&data) ? message : belongs_to("context", data) + ": " + message);
    }
    data.failures.push_back({ file ? file : "", line, std::move(message) });
}

void detail::fail_unequal(const TestContext &context, const char *file, int line, const std::string &headline, const std::string &left, const std::string &right) {
    ContextData *running = state.running;
    if (running != &context.data()) {
        return context.fail(file, line, headline + labelled(left, right));
    }
    const std::lock_guard lock(any_thread);
    const std::string noted = headline + take_note();
    state.host->fail_unequal(abi::place(file, line), abi::text(noted), abi::text(left), abi::text(right));
    running->failures.push_back({ file, line, noted + labelled(left, right) });
}

void detail::fail_running_test(const char *file, int line, const std::string &message) {
    if (ContextData *running = state.running) {
        record_failure(*running, file, line, message);
    } else {
        report(file, line, message);
    }
}

void TestContext::fail(const char *file, int line, std::string message) const { record_failure(*data_, file, line, std::move(message)); }

int TestContext::failure_count() const {
    const std::lock_guard lock(detail::any_thread);
    return static_cast<int>(data_->failures.size());
}

const std::vector<Failure> &TestContext::failures() const { return data_->failures; }
bool TestContext::skipped() const { return data_->skipped; }
const std::string &TestContext::skip_reason() const { return data_->skip_reason; }
const std::vector<Teardown> &TestContext::teardowns() const { return data_->teardowns; }
const std::vector<void *> &TestContext::tracked_objects() const { return data_->tracked_objects; }
const std::vector<void *> &TestContext::tracked_refs() const { return data_->tracked_refs; }

const std::vector<std::string> &TestContext::resource_failures() const {
    static const std::vector<std::string> kNone;
    return kNone;
}

void TestContext::set_engine(void *node) const { data_->engine = node; }
void *TestContext::engine_handle() const { return data_->engine; }

void TestContext::abort_test(const char *file, int line, const std::string &message) {
    detail::fail_running_test(file, line, "ABORT: " + message);
    throw detail::EndOfTest{};
}

void TestContext::skip(const char *, int, std::string reason) {
    if (detail::ContextData *running = state.running) {
        state.host->skip(abi::text(reason));
        running->skipped = true;
        running->skip_reason = std::move(reason);
    }
    throw detail::EndOfTest{};
}

void TestContext::expect_error(const std::string &text, Here here) const {
    if (!fail_if_ended(data_.get(), "context", here) && is_live(data_.get())) {
        state.host->expect_error(abi::place(here.file, here.line), abi::text(text));
    }
}

void TestContext::expect_quit(Here here) const {
    if (!fail_if_ended(data_.get(), "context", here) && is_live(data_.get())) {
        accept(state.host->expect_quit(abi::place(here.file, here.line)), here);
    }
}

void TestContext::add_teardown(Teardown teardown, Here here) const {
    if (fail_if_ended(data_.get(), "context", here)) {
        return;
    }
    data_->teardowns.push_back(std::move(teardown));
    if (!is_live(data_.get())) {
        return;
    }
    struct Added {
        std::vector<Teardown> &teardowns;
        Here origin;
    };
    // The runtime calls these in reverse, so each call's own teardown is the last that is left.
    const auto run_last = [](void *data) {
        const std::unique_ptr<Added> added(static_cast<Added *>(data));
        detail::guard(added->origin.file, added->origin.line, "teardown threw an exception", [&] {
            const Teardown last = std::move(added->teardowns.back());
            added->teardowns.pop_back();
            if (last) {
                last();
            }
        });
    };
    state.host->add_teardown(run_last, new Added{ data_->teardowns, here });
}

void TestContext::track_object(void *object, Here here) const {
    if (!object || fail_if_ended(data_.get(), "context", here)) {
        return;
    }
    data_->tracked_objects.push_back(object);
    if (is_live(data_.get())) {
        accept(state.host->track_object(abi::place(here.file, here.line), detail::instance_id(object)), here);
    }
}

void TestContext::track_ref(void *counted, Here here) const {
    if (!counted || fail_if_ended(data_.get(), "context", here)) {
        return;
    }
    data_->tracked_refs.push_back(counted);
    if (is_live(data_.get())) {
        accept(state.host->track_ref(abi::place(here.file, here.line), detail::instance_id(counted), 0), here);
    }
}

Awaiter::Awaiter(uint64_t id, uint64_t timeout_ms, std::function<bool()> condition, Here here)
    : id_(id), test_(id == 0 ? nullptr : state.running.load()), origin_(here), timeout_ms_(timeout_ms), condition_(std::move(condition)) {}

Awaiter::Awaiter(Awaiter &&other) noexcept
    : id_(std::exchange(other.id_, 0)), test_(other.test_), origin_(other.origin_), timeout_ms_(other.timeout_ms_),
      condition_(std::move(other.condition_)) {}

Awaiter::~Awaiter() {
    if (state.wait == this) {
        state.wait = nullptr;
    }
    if (is_open()) {
        state.host->wait_end(id_, nullptr);
    }
}

Awaiter Awaiter::within(double seconds, Here here) && {
    if (is_open()) {
        accept(state.host->wait_within(id_, seconds), here);
    }
    return std::move(*this);
}

bool Awaiter::is_open() const { return id_ != 0 && !has_ended(test_); }

// An ended test's condition is not tried: it may refer to that test's locals.
bool Awaiter::await_ready() {
    return fail_if_ended(test_, "wait", origin_) || id_ == 0 || (condition_ && condition_()) || state.host->wait_poll(id_, timeout_ms_);
}

void Awaiter::await_suspend(std::coroutine_handle<> waiting) {
    state.wait = this;
    state.waiting = waiting;
}

bool detail::may_wait(const TestContext &context, const std::string &label, Here here) {
    if (fail_if_ended(&context.data(), "context", here)) {
        return false;
    }
    if (!is_live(&context.data()) || !state.may_wait) {
        context.fail(here.file, here.line, label + " used outside an async test run");
        return false;
    }
    return true;
}

Awaiter detail::begin_wait(const TestContext &context, abi::WaitKind kind, double amount, abi::SignalName signal,
        const std::string &label, int64_t timeout_ms, Here here, std::function<bool()> condition) {
    if (!may_wait(context, label, here)) {
        return Awaiter(0, 0);
    }
    // A timer ends by itself, so it has a limit only when it is given one.
    if (timeout_ms <= 0 && kind != abi::WaitKind::WallSeconds) {
        timeout_ms = runtime_config().timeout_ms;
    }
    const abi::Wait wait{ kind, amount, signal, abi::text(label), abi::place(here.file, here.line) };
    uint64_t id = 0;
    accept(state.host->wait_begin(&wait, &id), here);
    return Awaiter(id, static_cast<uint64_t>(std::max<int64_t>(timeout_ms, 0)), std::move(condition), here);
}

template <class T>
static Awaiter counted_wait(const TestContext &context, abi::WaitKind kind, const char *name, T amount, double scale, int64_t timeout_ms, Here here) {
    const std::string label = name + ("(" + stringify(amount) + ")");
    return detail::begin_wait(context, kind, static_cast<double>(amount) * scale, {}, label, timeout_ms, here);
}

Awaiter TestContext::await_frames(int64_t count, int64_t timeout_ms, Here here) const {
    return counted_wait(*this, abi::WaitKind::Frames, "await_frames", count, 1, timeout_ms, here);
}

Awaiter TestContext::await_physics_frames(int64_t count, int64_t timeout_ms, Here here) const {
    return counted_wait(*this, abi::WaitKind::PhysicsFrames, "await_physics_frames", count, 1, timeout_ms, here);
}

Awaiter TestContext::await_seconds(double seconds, int64_t timeout_ms, Here here) const {
    return counted_wait(*this, abi::WaitKind::GameSeconds, "await_seconds", seconds, 1, timeout_ms, here);
}

Awaiter TestContext::await_timer_ms(int64_t ms, int64_t timeout_ms, Here here) const {
    return counted_wait(*this, abi::WaitKind::WallSeconds, "await_timer_ms", ms, 0.001, timeout_ms, here);
}

Awaiter TestContext::await_until(std::function<bool()> condition, int64_t timeout_ms, Here here) const {
    return detail::begin_wait(*this, abi::WaitKind::Condition, 0, {}, "await_until(..)", timeout_ms, here, std::move(condition));
}

} // namespace gdextest
