#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "runtime/choreography/ledger.hpp"
#include "runtime/config/config.hpp"
#include "runtime/store/common/job_thread.hpp"

namespace boost::asio {
class io_context;
}

namespace skald::server {

/// Hosts choreographies apart from the engine. One thread parses and stores observations, at a low priority, and
/// another answers questions. If their database fails, only they do.
class Observatory {
 public:
  /// Gives observations, on the writing thread. It may throw `Refused`.
  using Source = std::function<std::vector<choreography::Trail>(const choreography::Declarations&)>;
  /// Called on the writing thread.
  using Done = std::function<void(const Result<>&)>;
  /// Gets a way to the ledger, which throws `Refused` like the ledger itself. The job must catch that.
  using Job = std::function<void(const std::function<choreography::Ledger&()>&)>;

  /// The context runs on the thread that may use the log. All three must outlive this.
  Observatory(boost::asio::io_context& context, Log& log, const Config& config, std::filesystem::path data);
  Observatory(const Observatory&) = delete;
  Observatory& operator=(const Observatory&) = delete;
  /// Finishes what it has taken.
  ~Observatory();

  /// Deploys these, before anything else. With none, a database that fails is only logged.
  [[nodiscard]] Result<> start(const choreography::Declarations& declarations);

  /// Sources that wait share a transaction. False if so many bytes wait that this one is not taken.
  [[nodiscard]] bool record(std::size_t bytes, Source source, Done done);
  void write(Job job);
  void read(Job job);
  /// Runs it on the context's thread.
  void post(std::function<void()> task);
  /// From any thread. The message must be a literal.
  void warn(std::string_view message, std::string cause);

  /// Deploys and logs. For the writing thread.
  std::vector<choreography::Deployed> deploy(choreography::Ledger& ledger, const choreography::Declarations& offered,
                                             const std::string& actor);
  /// Deploys these and removes the others, soon.
  void replaceAll(choreography::Declarations declarations);
  /// Those that the writing thread last saw, at most a second ago. From any thread.
  [[nodiscard]] choreography::DeclarationsPointer declarations() const;

 private:
  using Access = choreography::SqlLink::Access;
  struct Intake {
    std::size_t bytes = 0;
    Source source;
    Done done;
  };

  choreography::Ledger& ledgerFor(Access access);
  void keepWriting();
  void store(std::deque<Intake>& intakes);
  [[nodiscard]] bool keepUp();
  void nameServices(choreography::Trail& trail) const;

  boost::asio::io_context& context_;
  Log& log_;
  const Config& config_;
  std::filesystem::path data_;
  std::unique_ptr<choreography::Ledger> writing_;
  std::unique_ptr<choreography::Ledger> reading_;
  std::optional<Problem> failing_;  // so that it is logged once

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Intake> intakes_;
  std::vector<Job> writes_;
  std::size_t waitingBytes_ = 0;
  bool closing_ = false;
  choreography::DeclarationsPointer declarations_ = std::make_shared<const choreography::Declarations>();

  std::thread writer_;
  JobThread reader_;
};

}  // namespace skald::server
