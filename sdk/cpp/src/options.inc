// Registering a test with its options, and describing it to the runtime.

#include <forward_list>

namespace gdextest {

using detail::Options;

Options detail::operator|(const Options &first, const Options &second) {
    // Not destroyed at exit, like the tests that point into it.
    static auto *const links = new std::forward_list<Options>;
    Options joined = first;
    const Options rest = first.next ? *first.next | second : second;
    joined.next = &links->emplace_front(rest);
    return joined;
}

Options detail::operator|(const Options &first, uint32_t tags) { return first | as_options(tags); }
Options detail::operator|(uint32_t tags, const Options &second) { return as_options(tags) | second; }

// By a test's index. It is kept apart so that TestCase stays the aggregate that the C++ gdextest has.
detail::Extras &detail::extras_of(size_t index) {
    static std::vector<Extras> all;
    all.resize(std::max(all.size(), index + 1));
    return all[index];
}

static constexpr std::pair<Tag, const char *> kTagNames[] = { { TAG_UNIT, "unit" }, { TAG_INTEGRATION, "integration" },
    { TAG_ASYNC, "async" }, { TAG_SLOW, "slow" }, { TAG_FLAKY, "flaky" }, { TAG_EDITOR, "editor" }, { TAG_RENDER, "render" } };

Registrar::Registrar(const TestCase &test) { TestRegistry::instance().add(test); }

Registrar::Registrar(TestFn fn, const char *suite, const char *name, const char *file, int line)
    : Registrar(TestCase{ suite, name, fn, nullptr, TAG_UNIT, file, line }) {}

Registrar::Registrar(AsyncTestFn async_fn, const char *suite, const char *name, const char *file, int line)
    : Registrar(TestCase{ suite, name, nullptr, async_fn, TAG_ASYNC, file, line }) {}

Registrar::Registrar(const TestCase &test, const Options &options) {
    TestCase tagged = test;
    detail::Extras extras;
    std::vector<const Options *> cases;
    for (const Options *option = &options; option; option = option->next) {
        switch (option->kind) {
            case Options::kTags: tagged.tags |= static_cast<uint32_t>(option->amount); break;
            case Options::kNamedTag: extras.tags.emplace_back(option->text); break;
            case Options::kTimeout: extras.timeout_ms = option->amount; break;
            case Options::kCase: cases.push_back(option); break;
            case Options::kFixture: extras.make_fixture = option->make_fixture; break;
            case Options::kIgnore:
                tagged.tags |= TAG_IGNORE;
                extras.ignore_reason = option->text;
                break;
        }
    }
    // Options alone do not take a test out of `--tag unit`. A plain 0 does, as in the C++ gdextest.
    const bool has_option = tagged.tags != 0 || extras.timeout_ms != 0 || extras.make_fixture || !cases.empty();
    const bool has_tag = !extras.tags.empty() ||
            std::any_of(std::begin(kTagNames), std::end(kTagNames), [&](const auto &tag) { return tagged.tags & tag.first; });
    const auto add = [&](TestCase one) {
        one.tags |= !has_option || has_tag ? 0U : one.async_fn ? TAG_ASYNC : TAG_UNIT;
        detail::extras_of(TestRegistry::instance().all().size()) = extras;
        TestRegistry::instance().add(one);
    };
    if (cases.empty()) {
        add(tagged);
    }
    static auto *const names = new std::forward_list<std::string>;
    for (const Options *one : cases) {
        const std::string &name = names->emplace_front(test.name + std::string("/") + one->text);
        add({ test.suite, name.c_str(), one->fn, one->async_fn, tagged.tags, test.file, test.line });
    }
}

abi::Case detail::describe(size_t index) {
    static constexpr std::pair<Tag, uint32_t> kFlags[] = { { TAG_IGNORE, abi::kIgnore }, { TAG_REAL_TIME, abi::kRealTime },
        { TAG_ALONE, abi::kAlone }, { TAG_ALLOW_ERRORS, abi::kAllowErrors }, { TAG_ALLOW_LEAKS, abi::kAllowLeaks },
        { TAG_ISOLATE, abi::kIsolate }, { TAG_ISOLATE_SUITE, abi::kIsolateSuite } };
    // The ABI's texts must last.
    static std::forward_list<std::string> all_tags;
    const TestCase &test = TestRegistry::instance().all()[index];
    const Extras &extras = extras_of(index);
    std::string &tags = all_tags.emplace_front();
    for (const auto &[tag, name] : kTagNames) {
        tags += test.tags & tag ? name + std::string(",") : "";
    }
    for (const std::string &name : extras.tags) {
        tags += ("," + tags).find("," + name + ",") == std::string::npos ? name + "," : "";
    }
    uint32_t flags = 0;
    for (const auto &[tag, flag] : kFlags) {
        flags |= test.tags & tag ? flag : 0u;
    }
    return { abi::text(test.suite), abi::text(test.name), abi::place(test.file, test.line), abi::text(tags),
        abi::text(extras.ignore_reason), extras.timeout_ms, flags };
}

} // namespace gdextest
