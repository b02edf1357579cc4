// Comparing the operands of a check by their values, where C++ would convert one to something else first.
#pragma once

#include "gdextest/strings.h"

#ifdef GDEXTEST_ENABLED

#include <compare>
#include <functional>

namespace gdextest::detail {

template <class T>
concept Integer = (std::is_integral_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, int>)) && sizeof(T) <= sizeof(uint64_t);

template <class T>
concept Numeric = Integer<T> || std::is_floating_point_v<T>;

// Holds any Numeric exactly.
struct Number {
    enum Kind { kInteger, kDouble, kLongDouble };

    Kind kind;
    // Of an integer.
    bool negative;
    uint64_t magnitude;
    // Of the other kinds.
    long double real;
};

// The last two are the first two, with nullptr on the right and a message of their own.
enum class Relation { kEqual, kDiffers, kLess, kAtMost, kGreater, kAtLeast, kNull, kNotNull };

bool satisfies(Relation relation, std::partial_ordering order);
std::partial_ordering order(const Number &left, const Number &right);
bool within(const Number &left, const Number &right, const Number &tolerance);

// Looks through the standard wrappers that convert to their number unasked.
template <class T> decltype(auto) unwrap(const T &value) {
    if constexpr (requires { T::is_always_lock_free; requires Numeric<typename T::value_type>; }) {
        return value.load();
    } else if constexpr (requires { requires std::is_same_v<T, std::reference_wrapper<typename T::type>> && Numeric<typename T::type>; }) {
        return value.get();
    } else {
        return value;
    }
}

template <Numeric T> Number number(T value) {
    if constexpr (std::is_floating_point_v<T>) {
        return { std::is_same_v<T, long double> ? Number::kLongDouble : Number::kDouble, false, 0, value };
    } else if constexpr (std::is_enum_v<T>) {
        return number(static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (std::is_signed_v<T>) {
        const auto bits = static_cast<uint64_t>(static_cast<int64_t>(+value));
        return { Number::kInteger, value < 0, value < 0 ? 0 - bits : bits, 0 };
    } else {
        return { Number::kInteger, false, value, 0 };
    }
}

// Whatever else can be cast to a double.
template <class T> requires(!Numeric<std::remove_cvref_t<T>>)
Number number(T &&value) {
    using Plain = std::remove_cvref_t<T>;
    if constexpr (std::is_enum_v<Plain>) {
        return number(static_cast<std::underlying_type_t<Plain>>(value));
    } else if constexpr (Numeric<std::remove_cvref_t<decltype(detail::unwrap(value))>>) {
        return number(detail::unwrap(value));
    } else {
        return number(static_cast<double>(value));
    }
}

// One type on both sides converts nothing, and may have operators of its own.
template <class A, class B>
concept MixedNumbers = Numeric<std::remove_cv_t<A>> && Numeric<std::remove_cv_t<B>> && !std::is_same_v<A, B>;

template <class T>
concept CString = std::is_pointer_v<T> && OneOf<std::remove_cv_t<std::remove_pointer_t<T>>, char, wchar_t, char8_t, char16_t, char32_t>;

// A class that reads the characters behind a pointer, and does not hold the pointer itself.
template <class T, class Pointer>
concept ReadsText = std::is_class_v<T> && std::is_convertible_v<Pointer, T> && !std::is_convertible_v<T, Pointer> &&
        !requires(const T &holder) { requires std::is_pointer_v<std::remove_cvref_t<decltype(*holder)>>; };

// Such a class would crash on a null pointer, or take it for empty text.
template <class A, class B> bool is_null_beside_text(const A &value, const B &) {
    if constexpr (CString<A>) {
        return ReadsText<B, A> && value == nullptr;
    } else {
        return false;
    }
}

// The same for `nullptr` itself, where the comparison would not even compile without a warning.
template <class A, class B>
concept NullptrBesideText = std::is_null_pointer_v<A> && std::is_class_v<B> && std::is_convertible_v<B, std::string_view> && ReadsText<B, const char *>;

// An operand of a string check. Null is no text at all.
struct NullableText {
    bool is_null = false;
    std::string value;

    explicit NullableText(std::string text) : value(std::move(text)) {}
    explicit NullableText(const char *text) : is_null(!text), value(text ? text : "") {}
};

// Keeps a C string from the overload of to_std_string that spells null as text. The rest pass as they are.
inline NullableText keep_null(const char *text) { return NullableText(text); }

template <class T> requires(!std::is_convertible_v<T, const char *> && !std::is_integral_v<T>)
decltype(auto) keep_null(T &&text) {
#ifdef GDEXTEST_GODOT_CPP
    if constexpr (std::is_same_v<std::remove_cvref_t<T>, godot::Variant>) {
        // Godot would spell nil as "<null>".
        return text.get_type() == godot::Variant::NIL ? NullableText(nullptr) : NullableText(to_std_string(godot::String(text)));
    } else
#endif
    {
        return std::forward<T>(text);
    }
}

} // namespace gdextest::detail

namespace gdextest {
inline detail::NullableText to_std_string(detail::NullableText text) { return text; }
}

#endif
