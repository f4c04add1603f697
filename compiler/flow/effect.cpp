#include "compiler/flow/effect.hpp"

#include <bit>

namespace skald::compiler::flow {
namespace {

void forEachMark(Marks marks, const auto& visit) {
  for (; marks != 0; marks &= marks - 1) visit(static_cast<std::size_t>(std::countr_zero(marks)));
}

const Rule unchanged;

}  // namespace

Rule::Rule() {
  for (std::size_t index = 0; index < mark::count; ++index) images_[index] = Marks{1} << index;
}

Rule Rule::clearing(Marks marks) { return Rule{}.turn(marks, 0); }

Rule& Rule::turn(Marks from, Marks to) {
  forEachMark(from, [&](std::size_t index) { images_[index] = to; });
  return *this;
}

Rule& Rule::set(Marks marks) {
  made_ |= marks;
  return *this;
}

Marks Rule::imageOf(Marks marks) const {
  Marks image = 0;
  forEachMark(marks, [&](std::size_t index) { image |= images_[index]; });
  return image;
}

Rule Rule::then(const Rule& next) const {
  Rule result = *this;
  for (Marks& image : result.images_) image = next.imageOf(image);
  result.made_ = next.apply(made_);
  return result;
}

Rule Rule::either(const Rule& other) const {
  Rule result = *this;
  for (std::size_t index = 0; index < mark::count; ++index) result.images_[index] |= other.images_[index];
  return result.set(other.made_);
}

const Rule& Effect::ruleFor(TrackId track) const {
  const auto found = tracks.find(track);
  if (found != tracks.end()) return found->second;
  return track < firstOther ? unchanged : others;
}

void Effect::append(const Effect& next) {
  if (next.others != unchanged) {
    for (auto& [track, rule] : tracks) {
      if (!next.tracks.contains(track)) rule = rule.then(next.others);
    }
  }
  for (const auto& [track, rule] : next.tracks) tracks.insert_or_assign(track, ruleFor(track).then(rule));
  others = others.then(next.others);
  assigned.insert(next.assigned.begin(), next.assigned.end());
}

void Effect::merge(const Effect& alternative) {
  for (const auto& [track, rule] : alternative.tracks) tracks.try_emplace(track, others);
  for (auto& [track, rule] : tracks) rule = rule.either(alternative.ruleFor(track));
  others = others.either(alternative.others);
  std::erase_if(assigned, [&](SlotId slot) { return !alternative.assigned.contains(slot); });
}

Facts::Facts(std::size_t tracks, std::size_t slots)
    : planeWords_{tracks / wordBits + 1}, words_(planeWords_ * mark::count + slots / wordBits + 1) {}

bool Facts::bit(std::size_t plane, std::size_t index) const {
  return (words_[plane * planeWords_ + index / wordBits] >> (index % wordBits) & 1U) != 0;
}

void Facts::setBit(std::size_t plane, std::size_t index, bool value) {
  Word& word = words_[plane * planeWords_ + index / wordBits];
  const Word mask = Word{1} << (index % wordBits);
  word = value ? word | mask : word & ~mask;
}

Marks Facts::marksOf(TrackId track) const {
  Marks marks = 0;
  for (std::size_t plane = 0; plane < mark::count; ++plane) marks |= Marks{bit(plane, track.index)} << plane;
  return marks;
}

std::vector<TrackId> Facts::tracksWith(Marks marks, std::size_t most) const {
  std::vector<TrackId> tracks;
  for (std::size_t index = 0; index < planeWords_; ++index) {
    Word word = 0;
    forEachMark(marks, [&](std::size_t plane) { word |= words_[plane * planeWords_ + index]; });
    for (; word != 0 && tracks.size() < most; word &= word - 1) {
      tracks.emplace_back(static_cast<std::uint32_t>(index * wordBits) + std::countr_zero(word));
    }
  }
  return tracks;
}

bool Facts::mayBeUnassigned(SlotId slot) const { return bit(mark::count, slot.index); }
void Facts::setUnassigned(SlotId slot, bool value) { setBit(mark::count, slot.index, value); }

void Facts::applyToAll(const Rule& rule, std::size_t first) {
  std::array<Marks, mark::count> images{};
  for (std::size_t plane = 0; plane < mark::count; ++plane) images[plane] = rule.imageOf(Marks{1} << plane);
  for (std::size_t index = first / wordBits; index < planeWords_; ++index) {
    const Word spared = index == first / wordBits ? (Word{1} << (first % wordBits)) - 1 : 0;
    std::array<Word, mark::count> result{};
    for (std::size_t plane = 0; plane < mark::count; ++plane) {
      const Word word = words_[plane * planeWords_ + index];
      if (word == 0) continue;
      result[plane] |= word & spared;
      forEachMark(images[plane], [&](std::size_t to) { result[to] |= word & ~spared; });
    }
    for (std::size_t plane = 0; plane < mark::count; ++plane) words_[plane * planeWords_ + index] = result[plane];
  }
}

void Facts::apply(const Effect& effect) {
  std::vector<Marks> listed;
  listed.reserve(effect.tracks.size());
  for (const auto& [track, rule] : effect.tracks) listed.push_back(rule.apply(marksOf(track)));
  if (effect.others != unchanged) applyToAll(effect.others, effect.firstOther.index);
  auto marks = listed.begin();
  for (const auto& [track, rule] : effect.tracks) {
    for (std::size_t plane = 0; plane < mark::count; ++plane) setBit(plane, track.index, (*marks >> plane & 1U) != 0);
    ++marks;
  }
  for (const SlotId slot : effect.assigned) setUnassigned(slot, false);
}

bool Facts::merge(const Facts& other) {
  if (!isReached()) {
    *this = other;
    return true;
  }
  Word added = 0;
  for (std::size_t index = 0; index < words_.size(); ++index) {
    added |= other.words_[index] & ~words_[index];
    words_[index] |= other.words_[index];
  }
  return added != 0;
}

void Facts::subtract(const Facts& other) {
  for (std::size_t index = 0; index < words_.size(); ++index) words_[index] &= ~other.words_[index];
}

}  // namespace skald::compiler::flow
