#include "runtime/store/sqlite/packed_batch.hpp"

#include <algorithm>

#include "runtime/store/sqlite/instance_finder.hpp"
#include "runtime/store/sqlite/schema.hpp"

namespace skald::sqlite {
namespace {

constexpr std::size_t largestJournaledBody = 16'384;  // a larger one is not worth writing twice
constexpr std::size_t entryOverheadBytes = 40;
constexpr std::size_t packedChunkBytes = 32'768;

/// Lookups and parts are read from the tables, together with the instance's row.
bool fitsJournal(const InstanceWrite& write) {
  return write.parts.empty() && write.indexed.empty() && write.unindexed.empty() &&
         write.row.body.size() <= largestJournaledBody;
}

}  // namespace

PackedBatch::PackedBatch(const std::vector<Unit>& units, const NewAddresses& addresses)
    : needsTables{
          std::ranges::any_of(units, [](const Unit& unit) { return !unit.notes.empty() || !unit.erasures.empty(); })} {
  shares.reserve(units.size());
  // With room for all, the shares stay valid.
  const auto reserve = [&](auto& items, auto member) {
    std::size_t count = 0;
    for (const Unit& unit : units) count += (unit.*member).size();
    items.reserve(count);
  };
  reserve(instances_, &Unit::instances);
  reserve(outgoing_, &Unit::outbox);
  for (const Unit& unit : units) {
    const bool fits = !needsTables && std::ranges::all_of(unit.instances, fitsJournal);
    const std::size_t journaled = fits ? unit.instances.size() : 0;
    for (std::size_t index = 0; index < journaled; ++index) add(unit.instances[index], addresses);
    for (const OutboxRow& row : unit.outbox) add(row);
    shares.push_back({std::span{instances_}.last(journaled), std::span{outgoing_}.last(unit.outbox.size()),
                      fits && unit.hasOnlyInstancesAndOutbox()});
  }
}

void PackedBatch::add(const InstanceWrite& write, const NewAddresses& addresses) {
  const InstanceRow& row = write.row;
  records_.clear();
  for (const AuditRecord& record : write.audit) ByteWriter{records_}.text(pack(buffer_, record).content);
  buffer_.clear();
  journalRest(Saver{buffer_}, row);
  Saver{buffer_}(row.body.size());
  instances_.push_back({row.serial, row.stamp, row.wakeAt, write.expectedStamp,
                        write.expectedStamp == 0 ? addresses.hashOf(row.address) : 0, keep(buffer_), row.body,
                        keep(records_)});
  journalBytes += buffer_.size() + row.body.size() + entryOverheadBytes;
}

void PackedBatch::add(const OutboxRow& row) {
  const OutboxKey& key = row.key;
  const bool repeatsQueue = !outgoing_.empty() && outgoing_.back().queue == key.queue;
  const std::string_view queue = repeatsQueue ? outgoing_.back().queue : keep(key.queue);
  const std::string_view message = row.message ? keep(pack(buffer_, *row.message).content) : "";
  outgoing_.push_back({queue,
                       {key.serial, key.queuedAt, key.number, static_cast<std::uint32_t>(digestText(0, queue))},
                       message,
                       row.claimed});
  journalBytes +=
      entryOverheadBytes + (row.claimed && message.size() <= largeMessageBytes ? queue.size() + message.size() : 0);
}

std::string_view PackedBatch::keep(std::string_view bytes) {
  if (chunks_.empty() || chunks_.back().size() + bytes.size() > chunks_.back().capacity()) {
    chunks_.emplace_back().reserve(std::max(packedChunkBytes, bytes.size()));
  }
  std::vector<char>& chunk = chunks_.back();
  chunk.insert(chunk.end(), bytes.begin(), bytes.end());
  return {chunk.data() + chunk.size() - bytes.size(), bytes.size()};
}

}  // namespace skald::sqlite
