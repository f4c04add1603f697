#pragma once

#include <skald/detail/runtime.hpp>

namespace skald {

/// Reads the instances of one saga, and moves them between its versions. It is cheap to copy, and valid as long as its
/// host.
template <class Saga>
class Instances {
 public:
  using Key = typename detail::SagaTraits<Saga>::Key;
  template <class T>
  using Then = detail::Completion<T>;

  Instances(detail::Runtime& runtime, std::string saga) : runtime_{&runtime}, saga_{std::move(saga)} {}

  /// The problem is `not_found` if there is none.
  Result<Snapshot<Saga>> get(const Key& key) const { return inspecting(key, std::nullopt).await(); }
  void get(const Key& key, Then<Snapshot<Saga>> done) const { inspecting(key, std::nullopt).then(std::move(done)); }

  /// Waits until the instance exists and has ended, or gives the problem `timed_out`.
  Result<Snapshot<Saga>> wait(const Key& key, Duration timeout = defaultTimeout) const {
    return inspecting(key, timeout).await();
  }
  void wait(const Key& key, Duration timeout, Then<Snapshot<Saga>> done) const {
    inspecting(key, timeout).then(std::move(done));
  }

  /// Oldest first.
  Result<std::vector<HistoryEntry>> history(const Key& key) const { return readingHistory(key).await(); }
  void history(const Key& key, Then<std::vector<HistoryEntry>> done) const {
    readingHistory(key).then(std::move(done));
  }

  Result<InstanceList> list(const InstanceQuery& query = {}) const { return listing(query).await(); }
  void list(const InstanceQuery& query, Then<InstanceList> done) const { listing(query).then(std::move(done)); }

  /// Lowest first.
  Result<std::vector<VersionSummary>> versions() const { return counting().await(); }
  void versions(Then<std::vector<VersionSummary>> done) const { counting().then(std::move(done)); }

  /// Makes new instances take this version, until another is activated or a higher one is deployed.
  Result<> activate(std::uint32_t version) const { return changing(&detail::Runtime::activate, version).await(); }
  void activate(std::uint32_t version, Then<std::monostate> done) const {
    changing(&detail::Runtime::activate, version).then(std::move(done));
  }

  /// Refused while new instances take the version, or one of its instances has not finished.
  Result<> retire(std::uint32_t version) const { return changing(&detail::Runtime::retire, version).await(); }
  void retire(std::uint32_t version, Then<std::monostate> done) const {
    changing(&detail::Runtime::retire, version).then(std::move(done));
  }

  /// Ends when the last instance has had its turn. If the host stops first, the next one to start goes on with it.
  Result<Migrated> migrate(const MigrateOptions& options) const { return migrating(options).await(); }
  void migrate(const MigrateOptions& options, Then<Migrated> done) const { migrating(options).then(std::move(done)); }

 private:
  using Raw = Snapshot<AnySaga>;

  static std::string textOf(const std::string& key) { return key; }
  static std::string textOf(std::int64_t key) { return std::to_string(key); }
  static std::string textOf(const Uuid& key) { return key.text(); }

  static Result<Snapshot<Saga>> typed(const Raw& raw) {
    return Snapshot<Saga>{raw, raw.version, detail::SagaTraits<Saga>::decode(raw.data)};
  }

  // Each of these is begun within the call that it is made in.
  auto inspecting(const Key& key, std::optional<Duration> timeout) const {
    const auto begin = [this, &key, timeout](detail::Runtime& runtime, Then<Raw> done) {
      runtime.inspect(saga_, textOf(key), timeout, std::move(done));
    };
    return detail::operation<Raw>(*runtime_, begin, typed);
  }

  auto readingHistory(const Key& key) const {
    using Entries = std::vector<HistoryEntry>;
    return detail::operation<Entries>(*runtime_, [this, &key](detail::Runtime& runtime, Then<Entries> done) {
      runtime.history(saga_, textOf(key), std::move(done));
    });
  }

  auto listing(const InstanceQuery& query) const {
    return detail::operation<InstanceList>(*runtime_,
                                           [this, &query](detail::Runtime& runtime, Then<InstanceList> done) {
                                             runtime.list(saga_, query, std::move(done));
                                           });
  }

  auto counting() const {
    using Summaries = std::vector<VersionSummary>;
    return detail::operation<Summaries>(*runtime_, [this](detail::Runtime& runtime, Then<Summaries> done) {
      runtime.versions(saga_, std::move(done));
    });
  }

  auto changing(decltype(&detail::Runtime::retire) change, std::uint32_t version) const {
    return detail::operation<std::monostate>(*runtime_, [=, this](detail::Runtime& runtime, Then<std::monostate> done) {
      (runtime.*change)(saga_, version, std::move(done));
    });
  }

  auto migrating(const MigrateOptions& options) const {
    return detail::operation<Migrated>(*runtime_, [this, &options](detail::Runtime& runtime, Then<Migrated> done) {
      runtime.migrate(saga_, options, std::move(done));
    });
  }

  detail::Runtime* runtime_;
  std::string saga_;
};

}  // namespace skald
