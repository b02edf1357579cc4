// The order of two numbers and the distance between them, with no overflow and no rounding of integers.

#include <algorithm>
#include <cmath>

#include "gdextest/compare.h"

namespace gdextest::detail {

// The least number that no uint64_t can hold.
constexpr long double kTwoTo64 = 0x1p64L;

bool satisfies(Relation relation, std::partial_ordering order) {
    switch (relation) {
        case Relation::kEqual:
        case Relation::kNull: return order == 0;
        case Relation::kDiffers:
        case Relation::kNotNull: return order != 0;
        case Relation::kLess: return order < 0;
        case Relation::kAtMost: return order <= 0;
        case Relation::kGreater: return order > 0;
        case Relation::kAtLeast: break;
    }
    return order >= 0;
}

static std::partial_ordering order_of_magnitudes(uint64_t integer, long double real) {
    if (real >= kTwoTo64) {
        return std::partial_ordering::less;
    }
    // A long double is only a double on some systems, so the integer is never converted.
    const auto whole = static_cast<uint64_t>(real);
    return integer != whole ? integer <=> whole : std::trunc(real) <=> real;
}

std::partial_ordering order(const Number &left, const Number &right) {
    if (left.kind != Number::kInteger) {
        return right.kind == Number::kInteger ? 0 <=> order(right, left) : left.real <=> right.real;
    }
    const bool is_real = right.kind != Number::kInteger;
    if (is_real && std::isnan(right.real)) {
        return std::partial_ordering::unordered;
    }
    if (left.negative != (is_real ? right.real < 0 : right.negative)) {
        return left.negative ? std::partial_ordering::less : std::partial_ordering::greater;
    }
    const std::partial_ordering magnitudes = is_real ? order_of_magnitudes(left.magnitude, std::fabs(right.real)) : left.magnitude <=> right.magnitude;
    return left.negative ? 0 <=> magnitudes : magnitudes;
}

static bool integers_within(const Number &left, const Number &right, const Number &tolerance) {
    const auto [least, most] = std::minmax(left.magnitude, right.magnitude);
    if (left.negative == right.negative) {
        return order(number(most - least), tolerance) <= 0;
    }
    const uint64_t sum = most + least;
    if (sum >= most) {
        return order(number(sum), tolerance) <= 0;
    }
    // The sum wrapped, and lacks 2^64.
    return tolerance.kind != Number::kInteger && order(number(sum), number(tolerance.real - kTwoTo64)) <= 0;
}

// An integer is taken in two halves, each of which a double holds exactly.
template <class Real> static Number distance(const Number &left, const Number &right) {
    const auto halves = [](const Number &number) -> std::pair<Real, Real> {
        if (number.kind != Number::kInteger) {
            return { static_cast<Real>(number.real), 0 };
        }
        const Real sign = number.negative ? -1 : 1;
        const uint64_t low = number.magnitude & UINT32_MAX;
        return { sign * static_cast<Real>(number.magnitude - low), sign * static_cast<Real>(low) };
    };
    const auto [left_high, left_low] = halves(left);
    const auto [right_high, right_low] = halves(right);
    return number(std::fabs((left_high - right_high) + (left_low - right_low)));
}

// A NaN is unordered, and so fails.
bool within(const Number &left, const Number &right, const Number &tolerance) {
    if (left.kind == Number::kInteger && right.kind == Number::kInteger) {
        return integers_within(left, right, tolerance);
    }
    // Equal infinities have no finite distance.
    if (order(left, right) == 0) {
        return order(tolerance, number(0)) >= 0;
    }
    // Doubles are subtracted as doubles, so that 1.0 is within 0.7 of 0.3.
    const bool is_long = left.kind == Number::kLongDouble || right.kind == Number::kLongDouble;
    return order(is_long ? distance<long double>(left, right) : distance<double>(left, right), tolerance) <= 0;
}

} // namespace gdextest::detail
