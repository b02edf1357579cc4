// The checks of two values: which rule compares them, and how they reach the message of a failure.
#pragma once

#include "gdextest/context.h"
#include "gdextest/variants.h"

#ifdef GDEXTEST_ENABLED

namespace gdextest::detail {

// A check's place and its operands' source text.
struct Check {
    const TestContext &ctx;
    // The file and then the two operands, each ended by a zero. One literal compiles faster than three.
    const char *file;
    int line;

    const char *left() const;
    const char *right() const;
};

// A value that is put into words only if its check fails.
struct Operand {
    std::string (*text)(const Operand &);

    explicit Operand(std::string (*show_value)(const Operand &)) : text(show_value) {}
};

template <class T> struct OperandOf : Operand {
    const T &value;

    explicit OperandOf(const T &shown) : Operand(show_value), value(shown) {}
    static std::string show_value(const Operand &self) { return detail::show(static_cast<const OperandOf &>(self).value); }
};

// Each records a failure unless the check held, and says whether it did.
bool conclude(const Check &check, Relation relation, bool held, const Operand &left, const Operand &right);
bool conclude_near(const Check &check, bool held, const Operand &left, const Operand &right, const Number &tolerance);

template <class T> using Unwrapped = std::decay_t<decltype(detail::unwrap(std::declval<const T &>()))>;

template <class T>
concept BuiltIn = std::is_scalar_v<T> && !std::is_enum_v<T>;

template <class A, class B>
concept BesideVariant = (IsVariant<A> && FitsVariant<B>) || (IsVariant<B> && FitsVariant<A>);

template <class T>
concept StandardText = OneOf<T, std::string, std::string_view, const char *, char *>;

// No operator that a test could declare has a say in these.
template <class A, class B>
concept HasFixedRule = MixedNumbers<A, B> || (BuiltIn<A> && BuiltIn<B>) || (StandardText<A> && StandardText<B>) ||
        BesideVariant<A, B> || NullptrBesideText<A, B> || NullptrBesideText<B, A>;

// Finds whether two types have an == of their own that converts neither. Any other loses to this template.
namespace exact {
struct None {};
template <class A, class B> None operator==(const A &, const B &);

template <class A, class B>
concept HasEquality = requires(const A &left, const B &right) { static_cast<bool>(left == right); };
} // namespace exact

// A test may declare an operator for one instance of a template, which then wins over the template's.
template <class T> inline constexpr bool kHoldsOtherTypes = false;
template <template <class...> class Holder, class... Items>
inline constexpr bool kHoldsOtherTypes<Holder<Items...>> = !((BuiltIn<Items> || std::is_same_v<Items, std::string>) && ...);
template <class Item> inline constexpr bool kHoldsOtherTypes<std::vector<Item>> = kHoldsOtherTypes<std::type_identity<Item>>;

// Whether the operator that the check wrote out is needed. Each use of one takes time to compile.
template <Relation Kind, class A, class B>
concept NeedsWrittenOperator = !HasFixedRule<A, B> &&
        (Kind != Relation::kEqual || kHoldsOtherTypes<A> || kHoldsOtherTypes<B> || !exact::HasEquality<A, B>);

// These are taken by value, so that a static constant needs no definition.
template <class A, class B>
concept PlainNumbers = Numeric<A> && Numeric<B> && (MixedNumbers<A, B> || BuiltIn<A>);

template <Relation Kind, class A, class B> bool relation_holds(const A &left, const B &right) {
    constexpr bool kIsEqual = Kind == Relation::kEqual || Kind == Relation::kNull;
    constexpr bool kDiffers = Kind == Relation::kDiffers || Kind == Relation::kNotNull;
    using Left = std::decay_t<const A>;
    using Right = std::decay_t<const B>;
    if constexpr (Numeric<Left> && Numeric<Right>) {
        return satisfies(Kind, order(detail::number(left), detail::number(right)));
    } else if constexpr (IsVariant<A> && IsVariant<B> && (kIsEqual || kDiffers)) {
        return (left == right) == kIsEqual;
    } else if constexpr (BesideVariant<Left, Right>) {
        return satisfies(Kind, godot_value(left), godot_value(right));
    } else if constexpr (NullptrBesideText<A, B> || NullptrBesideText<B, A>) {
        return kDiffers;
    } else {
        // As pointers, since comparing arrays or functions themselves is warned of.
        const std::conditional_t<std::is_class_v<A>, const A &, Left> first = left;
        const std::conditional_t<std::is_class_v<B>, const B &, Right> second = right;
        if (detail::is_null_beside_text(first, second) || detail::is_null_beside_text(second, first)) {
            return kDiffers;
        }
        if constexpr (kIsEqual || kDiffers) {
            return static_cast<bool>(first == second) == kIsEqual;
        } else {
            return satisfies(Kind, first == second ? std::partial_ordering::equivalent
                            : first < second       ? std::partial_ordering::less
                                                   : std::partial_ordering::greater);
        }
    }
}

// The last argument of each `compare` is the operator from operators.h. Every one has a type of its own,
// so a template parameter for it would have each check compile a function of its own.
template <Relation Kind, class A, class B> requires PlainNumbers<A, B>
bool compare(const Check &check, A left, B right, ...) {
    return conclude(check, Kind, satisfies(Kind, order(detail::number(left), detail::number(right))), OperandOf<A>(left), OperandOf<B>(right));
}

template <Relation Kind, class A, class B>
requires(!PlainNumbers<std::remove_cv_t<A>, std::remove_cv_t<B>> && !NeedsWrittenOperator<Kind, Unwrapped<A>, Unwrapped<B>>)
bool compare(const Check &check, const A &left, const B &right, ...) {
    const bool held = detail::relation_holds<Kind>(detail::unwrap(left), detail::unwrap(right));
    return conclude(check, Kind, held, OperandOf<A>(left), OperandOf<B>(right));
}

// A class loses its const, since its operators may have been written without one.
template <class T> using AsWritten = std::conditional_t<std::is_class_v<T>, T, const T> &;

template <class T> AsWritten<T> as_written(const T &value) {
    if constexpr (std::is_class_v<T>) {
        return const_cast<T &>(value);
    } else {
        return value;
    }
}

template <Relation Kind, class A, class B> requires NeedsWrittenOperator<Kind, Unwrapped<A>, Unwrapped<B>>
bool compare(const Check &check, const A &left, const B &right, std::type_identity_t<bool (*)(AsWritten<A>, AsWritten<B>)> written) {
    const bool held = detail::is_null_beside_text(left, right) || detail::is_null_beside_text(right, left)
            ? satisfies(Kind, std::partial_ordering::unordered)
            : written(detail::as_written(left), detail::as_written(right));
    return conclude(check, Kind, held, OperandOf<A>(left), OperandOf<B>(right));
}

template <class T>
concept CastsToNumber = !IsVariant<T> && (Numeric<T> || requires(T &value) { static_cast<double>(value); });

template <class T>
concept Sequence = !GodotClass<T> && requires(const T &items) { std::size(items); std::begin(items); };

template <class T> decltype(auto) near_operand(const T &value) {
    if constexpr (CastsToNumber<T>) {
        return detail::number(detail::as_written(value));
    } else {
        return value;
    }
}

template <class A, class B> bool are_near(const A &left, const B &right, const Number &tolerance) {
    if constexpr (CastsToNumber<A> && CastsToNumber<B>) {
        return within(detail::near_operand(left), detail::near_operand(right), tolerance);
    } else if constexpr (Sequence<A> && Sequence<B>) {
        bool is_near = std::size(left) == std::size(right);
        auto other = std::begin(right);
        for (const auto &item : left) {
            is_near = is_near && detail::are_near(item, *other++, tolerance);
        }
        return is_near;
    } else {
        static_assert((GodotClass<A> || CastsToNumber<A>) && (GodotClass<B> || CastsToNumber<B>) && (IsVariant<A> || IsVariant<B> || std::is_same_v<A, B>),
                "GDEX_EXPECT_NEAR compares numbers, two of Godot's vectors, colours or transforms of one type, Variants, and lists of those");
#ifdef GDEXTEST_GODOT_CPP
        return within(GodotValue(detail::near_operand(left)), GodotValue(detail::near_operand(right)), tolerance);
#endif
    }
}

template <Numeric A, Numeric B> bool is_near(const Check &check, A left, B right, const Number &tolerance) {
    return conclude_near(check, within(detail::number(left), detail::number(right), tolerance), OperandOf<A>(left), OperandOf<B>(right), tolerance);
}

template <class A, class B> requires(!(Numeric<std::remove_cv_t<A>> && Numeric<std::remove_cv_t<B>>))
bool is_near(const Check &check, const A &left, const B &right, const Number &tolerance) {
    // A class that is compared as a number is shown as that number.
    const auto &first = detail::near_operand(left);
    const auto &second = detail::near_operand(right);
    return conclude_near(check, detail::are_near(left, right, tolerance), OperandOf(first), OperandOf(second), tolerance);
}

} // namespace gdextest::detail

namespace gdextest {
std::string stringify(const detail::Number &number);
}

#endif
