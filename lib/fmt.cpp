// fmt's compiled part, built once from its headers: Debian has no static libfmt, and in header-only
// mode every user compiles all of it again.
#include <fmt/format-inl.h>

// The templates that fmt 9's public headers expect its library to provide.
namespace fmt::detail {

template locale_ref::locale_ref(const std::locale&);
template std::locale locale_ref::get<std::locale>() const;
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);
template dragonbox::decimal_fp<float> dragonbox::to_decimal<float>(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal<double>(double) noexcept;

}  // namespace fmt::detail
