#include "io/input/tiff/chunk_cache.hpp"

namespace halocline::tiff {

Index ChunkCache::Kept::cost() const {
  constexpr Index bookkeeping_bytes = 192;
  return std::ssize(*chunk) + bookkeeping_bytes;
}

std::shared_ptr<const Chunk> ChunkCache::fetch(Index page, Index chunk) {
  const Key key{page, chunk};
  if (auto kept = find(key)) return kept;
  const std::scoped_lock lock(decoding_);
  if (auto decoded_meanwhile = find(key)) return decoded_meanwhile;
  auto decoded = std::make_shared<const Chunk>(decode_(page, chunk));
  add({key, decoded});
  return decoded;
}

std::shared_ptr<const Chunk> ChunkCache::find(const Key& key) {
  const std::scoped_lock lock(lookup_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
  return newest_first_.front().chunk;
}

void ChunkCache::add(Kept kept) {
  const std::scoped_lock lock(lookup_);
  while (!newest_first_.empty() && bytes_ + kept.cost() > most_decoded_bytes) {
    bytes_ -= newest_first_.back().cost();
    by_key_.erase(newest_first_.back().key);
    newest_first_.pop_back();
  }
  bytes_ += kept.cost();
  newest_first_.push_front(std::move(kept));
  by_key_[newest_first_.front().key] = newest_first_.begin();
}

}  // namespace halocline::tiff
