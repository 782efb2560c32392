// What is known of an integer, or of whether a pointer is null.
#ifndef CUSYM_FACTS_RANGE_H
#define CUSYM_FACTS_RANGE_H

#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>

namespace cusym {

/// The values from Low to High, but for Except. The default is "unknown".
struct Range {
  int64_t Low = INT64_MIN, High = INT64_MAX;
  std::optional<int64_t> Except = std::nullopt;

  static Range of(int64_t Value) { return {Value, Value}; }
  static Range allBut(int64_t Value) { return {INT64_MIN, INT64_MAX, Value}; }
  static Range when(bool Truth) { return Truth ? allBut(0) : of(0); }

  bool contains(int64_t Value) const {
    return Low <= Value && Value <= High && Except != Value;
  }
  std::optional<int64_t> exact() const {
    return Low == High ? std::optional(Low) : std::nullopt;
  }
  /// How the value turns out as a condition, if that is known.
  std::optional<bool> truth() const {
    return contains(0) && Low != High ? std::nullopt
                                      : std::optional(!contains(0));
  }

  /// The values that are in both ranges, if there are any.
  std::optional<Range> meet(const Range &Other) const {
    Range R{std::max(Low, Other.Low), std::min(High, Other.High)};
    for (const std::optional<int64_t> Gap : {Except, Other.Except, Except}) {
      if (!Gap || !R.contains(*Gap))
        continue;
      if (R.exact())
        return std::nullopt;
      if (*Gap == R.Low)
        ++R.Low;
      else if (*Gap == R.High)
        --R.High;
      else
        R.Except = Gap;
    }
    if (R.Except && (*R.Except < R.Low || *R.Except > R.High))
      R.Except.reset();
    return R.Low <= R.High ? std::optional(R) : std::nullopt;
  }

  /// A range with the values of both. \p Widen gives up each bound that
  /// \p Other exceeds, so that a loop settles.
  Range join(const Range &Other, bool Widen = false) const {
    Range R{Other.Low < Low ? Widen ? INT64_MIN : Other.Low : Low,
            Other.High > High ? Widen ? INT64_MAX : Other.High : High};
    for (const int64_t Gap : {Except.value_or(0), Other.Except.value_or(0)})
      if (!R.Except && R.Low < Gap && Gap < R.High && !contains(Gap) &&
          !Other.contains(Gap))
        R.Except = Gap;
    return R;
  }

  auto key() const { return std::tie(Low, High, Except); }
  bool operator==(const Range &R) const { return key() == R.key(); }
  bool operator<(const Range &R) const { return key() < R.key(); }
};

} // namespace cusym

#endif
