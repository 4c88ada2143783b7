// The checks of vector addition and of transfers between host and device. Both must be exact.
#include "verification/checks.hpp"

namespace halocline {
namespace {

/// `host` has room for the bytes twice: to send from, and to receive into.
CheckResults transfer_through(Workbench& bench, const std::string& kind,
                              const std::vector<std::uint8_t>& sent, std::uint8_t* host) {
  Backend& backend = bench.backend();
  const auto device = bench.allocate<std::uint8_t>(std::ssize(sent));
  const std::span returned(host + sent.size(), sent.size());
  std::ranges::copy(sent, host);
  std::ranges::transform(sent, returned.begin(), std::bit_not());
  const auto bytes = static_cast<double>(sent.size());
  const double up = bench.rate(bytes, [&] { backend.copy_bytes(device.data(), host, sent.size()); });
  const double down =
      bench.rate(bytes, [&] { backend.copy_bytes(returned.data(), device.data(), sent.size()); });
  bench.receive(returned);
  const double error = largest_error(device.size(), [&](Index i) { return returned[i] - sent[i]; });
  return {{.variant = kind + ", to device", .error = error, .rate = up},
          {.variant = kind + ", to host", .error = error, .rate = down}};
}

}  // namespace

CheckResults check_vector_add(Workbench& bench, const Index3& size) {
  const Index count = size[0];
  const auto left = bench.random<double>(count);
  const auto right = bench.random<double>(count);
  const auto device_left = bench.upload(left);
  const auto device_right = bench.upload(right);
  const double copy_rate = bench.copy_rate(device_left.data(), device_left.bytes());
  const auto device_sum = bench.allocate<double>(count);
  const VectorSum job{device_left.data(), device_right.data(), device_sum.data(), count};

  CheckResults results;
  const auto run = [&](const char* name, VectorMapping mapping) {
    bench.kernels().poison(device_sum.data(), device_sum.bytes());
    const double rate =
        bench.rate(3 * static_cast<double>(device_sum.bytes()), [&] { bench.kernels().add(job, mapping); });
    const auto sum = bench.download(device_sum);
    results.push_back({.variant = name,
                       .error = largest_error(count, [&](Index i) { return sum[i] - (left[i] + right[i]); }),
                       .rate = rate,
                       .yardstick = "copy",
                       .yardstick_rate = copy_rate});
  };
  run("thread per element", VectorMapping::per_element);
  run("chunk per thread", VectorMapping::chunked);
  run("strided loop", VectorMapping::strided);
  return results;
}

CheckResults check_transfer(Workbench& bench, const Index3& size) {
  const auto sent = bench.random<std::uint8_t>(size[0]);
  const Memory pinned = bench.backend().allocate(2 * sent.size(), MemoryKind::staging);
  std::vector<std::uint8_t> pageable(2 * sent.size());
  CheckResults results =
      transfer_through(bench, "pinned", sent, reinterpret_cast<std::uint8_t*>(pinned.get()));
  std::ranges::move(transfer_through(bench, "pageable", sent, pageable.data()), std::back_inserter(results));
  return results;
}

}  // namespace halocline
