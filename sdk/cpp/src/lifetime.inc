// Which test a context belongs to. No test's context is ever freed, since a callback, a thread or a
// static may have kept a reference to it.

#include <deque>

namespace gdextest {

struct detail::GivenContext {
    ContextData data;
    TestContext context{ data };
};

TestContext::TestContext() : data_(std::make_shared<detail::ContextData>()) {}

// The pointer owns nothing.
TestContext::TestContext(detail::ContextData &lasting) : data_(std::shared_ptr<void>(), &lasting), given_(true) {}

TestContext &TestContext::operator=(const TestContext &other) {
    if (!given_ && this != &other) {
        data_ = other.data_;
    }
    return *this;
}

void detail::begin_context(const TestCase &test) {
    // Not destroyed at exit either, where the destructors of the tests' own statics may come later.
    static auto *const all = new std::deque<GivenContext>;
    end_context();
    GivenContext &given = all->emplace_back();
    given.data.suite = test.suite;
    given.data.name = test.name;
    given.data.engine = state.host_node;
    state.context = &given.context;
    state.running = &given.data;
}

void detail::end_context() {
    if (ContextData *ended = state.running.exchange(nullptr)) {
        ended->teardowns.shrink_to_fit();
    }
    state.context = nullptr;
    state.wait = nullptr;
}

std::string detail::belongs_to(const char *what, const ContextData &ended) {
    return std::string("this ") + what + " belongs to the ended test " + ended.suite + "." + ended.name;
}

bool detail::fail_if_ended(const ContextData *data, const char *what, Here here) {
    const bool ended = has_ended(data);
    if (ended) {
        report(here.file, here.line, belongs_to(what, *data));
    }
    return ended;
}

} // namespace gdextest
