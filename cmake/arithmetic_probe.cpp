// Prints the first way in which this compiler, with its flags, departs from IEEE arithmetic.
#include <cmath>
#include <cstdio>
#include <limits>

namespace {

/// Hides a value from the optimiser.
double unknown(double value) {
  const volatile double hidden = value;
  return hidden;
}

const char* first_departure() {
  // The product is 1 - 2^-60, which rounds to 1.
  if (unknown(1 + 0x1p-30) * unknown(1 - 0x1p-30) - unknown(1) != 0) return "fuses products with sums";
  const double large = unknown(0x1p60);
  if ((unknown(1) + large) - large != 0) return "reorders sums";
  if (unknown(49) / 49 != 1) return "divides by multiplying";
  if (!std::isnan(unknown(std::numeric_limits<double>::quiet_NaN()))) return "assumes that nothing is NaN";
  if (unknown(unknown(std::numeric_limits<double>::min()) / 2) == 0) return "flushes tiny numbers to zero";
  return nullptr;
}

}  // namespace

int main() {
  if (const char* departure = first_departure()) std::printf("inexact: %s\n", departure);
}
