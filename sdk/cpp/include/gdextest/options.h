// What a test may be given after its name: tags, GDEX_TAG, GDEX_TIMEOUT_MS and GDEX_IGNORE, joined by `|` or commas.
#pragma once

#include "gdextest/context.h"

#ifdef GDEXTEST_ENABLED

namespace gdextest {

using TestFn = void (*)(TestContext &);
using AsyncTestFn = Task (*)(TestContext &);

namespace detail {

// A link in a chain of options. Links are never freed, so that this is cheap to compile and to copy.
struct Options {
    enum Kind { kTags, kNamedTag, kTimeout, kIgnore, kCase, kFixture };

    Kind kind = kTags;
    // The bits of tags, or milliseconds.
    uint64_t amount = 0;
    // A tag, a reason or a case's label.
    const char *text = nullptr;
    TestFn fn = nullptr;
    AsyncTestFn async_fn = nullptr;
    // Gives a TestFixture. Only fixture.h declares that name, since a project may have a class of its own with it.
    void *(*make_fixture)() = nullptr;
    const Options *next = nullptr;
};

// Has a type of its own, so that a parameterized test with none does not compile.
struct Case : Options {};

Options operator|(const Options &first, const Options &second);
Options operator|(const Options &first, uint32_t tags);
Options operator|(uint32_t tags, const Options &second);

template <class T> Options as_options(const T &given) {
    if constexpr (std::is_base_of_v<Options, T>) {
        return given;
    } else {
        return { Options::kTags, static_cast<uint32_t>(given) };
    }
}

template <class... Given> Options options(Given... given) { return (Options{} | ... | detail::as_options(given)); }

template <class... Given> Options options_with_cases(Given... given) {
    static_assert((std::is_same_v<Given, Case> || ...), "a parameterized test needs a GDEX_CASE, between commas");
    return detail::options(given...);
}

// Bytes above 127 are those of letters outside ASCII.
constexpr bool is_word(const char *text) {
    for (const char *at = text; *at; ++at) {
        const bool is_letter = (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z') || static_cast<unsigned char>(*at) > 127;
        if (!is_letter && !(*at >= '0' && *at <= '9') && *at != '_' && *at != '-' && *at != ':' && *at != '.') {
            return false;
        }
    }
    return *text != 0;
}

template <bool IsWord> Options named_tag(const char *name) {
    static_assert(IsWord, "a tag is a string of letters, digits and `_-:.`");
    return { Options::kNamedTag, 0, name };
}

template <int64_t Milliseconds> Options timeout() {
    static_assert(Milliseconds > 0 && Milliseconds < 1'000'000'000'000, "a timeout is 1 ms or more, and under 10^12 ms");
    return { Options::kTimeout, Milliseconds };
}

template <bool IsWord, class Result> Case named_case(const char *label, Result (*run)(TestContext &)) {
    static_assert(IsWord, "a case's name is one word, with no quotes");
    if constexpr (std::is_void_v<Result>) {
        return { { Options::kCase, 0, label, run } };
    } else {
        return { { Options::kCase, 0, label, nullptr, run } };
    }
}

} // namespace detail

} // namespace gdextest

// Lets a test write its tags without the namespace.
#define GDEXTEST_OPTIONS_(...) ([] { using namespace ::gdextest; return ::gdextest::detail::options(__VA_ARGS__); }())

#define GDEX_TAG(name) ::gdextest::detail::named_tag<::gdextest::detail::is_word(name)>(name)
#define GDEX_TIMEOUT_MS(milliseconds) ::gdextest::detail::timeout<(milliseconds)>()
#define GDEX_IGNORE(reason) (::gdextest::detail::Options{ ::gdextest::detail::Options::kIgnore, 0, (reason) })

#endif
