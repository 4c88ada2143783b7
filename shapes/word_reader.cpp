#include "shapes/word_reader.hpp"

#include <utility>

namespace halocline::shapes {
namespace {

bool separates_words(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

char in_lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

}  // namespace

void WordReader::advance() {
  constexpr std::size_t longest_word = 400;
  word_.clear();
  while (position_ < buffer_.size() || refill()) {
    const char letter = buffer_[position_++];
    const char previous = std::exchange(previous_, letter);
    if (separates_words(letter)) {
      if (letter == '\r' || (letter == '\n' && previous != '\r')) ++line_;
      if (!word_.empty()) return;
    } else if (word_.size() < longest_word) {
      word_line_ = line_;
      word_.push_back(in_lower_case(letter));
    } else if (word_.size() == longest_word) {
      word_ += "...";
    }
  }
}

bool WordReader::refill() {
  constexpr std::streamsize buffer_bytes = 1 << 14;
  buffer_.resize(buffer_bytes);
  buffer_.resize(stream_.read(buffer_.data(), buffer_bytes).gcount());
  position_ = 0;
  return !buffer_.empty();
}

}  // namespace halocline::shapes
