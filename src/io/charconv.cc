#include "io/charconv.h"

#include <charconv>
#include <cmath>

namespace {

template <typename T> bool parse(void *value, const char *at, const char *end) {
    auto [stop, error] = std::from_chars(at, end, *static_cast<T *>(value));
    return error == std::errc() && stop == end;
}

template <typename T> char *print_integer(char *to, const void *value) {
    return std::to_chars(to, to + NUMBER_BYTES, *static_cast<const T *>(value)).ptr;
}

// Past `fixed_below`, fixed notation would spell out digits that the type does not hold.
template <typename T> char *print_real(char *to, const void *value, T fixed_below) {
    T x = *static_cast<const T *>(value);
    bool fixed = x == 0 || (std::fabs(x) >= T(1e-4) && std::fabs(x) < fixed_below);
    auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
    return std::to_chars(to, to + NUMBER_BYTES, x, format).ptr;
}

} // namespace

bool charconv_parse(void *value, pld_type type, const char *at, const char *end) {
    switch (type) {
    case PLD_I32: return parse<int32_t>(value, at, end);
    case PLD_I64: return parse<int64_t>(value, at, end);
    case PLD_F32: return parse<float>(value, at, end);
    case PLD_F64: return parse<double>(value, at, end);
    case PLD_U8: return parse<uint8_t>(value, at, end);
    case PLD_U16: return parse<uint16_t>(value, at, end);
    case PLD_U32: return parse<uint32_t>(value, at, end);
    case PLD_U64: return parse<uint64_t>(value, at, end);
    default: return false;
    }
}

char *charconv_print(char *to, pld_type type, const void *value) {
    switch (type) {
    case PLD_I32: return print_integer<int32_t>(to, value);
    case PLD_I64: return print_integer<int64_t>(to, value);
    case PLD_F32: return print_real<float>(to, value, 0x1p24F);
    case PLD_F64: return print_real<double>(to, value, 1e16);
    case PLD_U8: return print_integer<uint8_t>(to, value);
    case PLD_U16: return print_integer<uint16_t>(to, value);
    case PLD_U32: return print_integer<uint32_t>(to, value);
    case PLD_U64: return print_integer<uint64_t>(to, value);
    default: return to;
    }
}
