#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "io/input/tiff/chunk_decoder.hpp"

namespace halocline::tiff {

/// Keeps the most recently used chunks, up to `most_decoded_bytes`. Any thread may use it. One thread decodes
/// at a time, and meanwhile the others can fetch the chunks that are kept.
class ChunkCache {
 public:
  using Decode = std::function<Chunk(Index page, Index chunk)>;

  explicit ChunkCache(Decode decode) : decode_(std::move(decode)) {}

  std::shared_ptr<const Chunk> fetch(Index page, Index chunk);

 private:
  using Key = std::pair<Index, Index>;
  struct Kept {
    Key key;
    std::shared_ptr<const Chunk> chunk;

    Index cost() const;
  };

  /// Null if it is not kept.
  std::shared_ptr<const Chunk> find(const Key& key);
  void add(Kept kept);

  Decode decode_;
  std::mutex decoding_;
  std::mutex lookup_;
  std::list<Kept> newest_first_;
  std::map<Key, std::list<Kept>::iterator> by_key_;
  Index bytes_ = 0;
};

}  // namespace halocline::tiff
