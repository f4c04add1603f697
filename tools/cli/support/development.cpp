#include "tools/cli/support/development.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "runtime/core/program_file.hpp"
#include "runtime/engine/definitions.hpp"
#include "runtime/engine/engine.hpp"
#include "runtime/server/choreographies/observatory.hpp"
#include "tools/cli/support/programs.hpp"
#include "tools/cli/support/terminal.hpp"

namespace skald::cli {
namespace {

namespace fs = std::filesystem;

class ScratchFolder {
 public:
  ScratchFolder() : path_{(fs::temp_directory_path() / "skald-dev-XXXXXX").string()} {
    if (::mkdtemp(path_.data()) == nullptr) throw Refused{{"store_unavailable", "cannot make the folder " + path_}};
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Reads from disk, and can tell whether anything that it was asked for has changed since, even a missing import.
class WatchingReader final : public compiler::FileReader {
 public:
  [[nodiscard]] Result<std::string> read(const std::string& path) const override {
    watch(path);
    return disk_.read(path);
  }
  [[nodiscard]] Result<std::vector<std::string>> expand(const std::string& path) const override {
    return disk_.expand(path);
  }
  [[nodiscard]] std::string identity(const std::string& path) const override { return disk_.identity(path); }

  void watch(const std::string& path) const { stamps_.try_emplace(path, stampOf(path)); }
  void forget() { stamps_.clear(); }
  [[nodiscard]] bool hasChanged() const {
    return std::ranges::any_of(stamps_, [&](const auto& entry) { return stampOf(entry.first) != entry.second; });
  }

 private:
  /// Of a folder, its sources; of a file, its time and size.
  [[nodiscard]] std::string stampOf(const std::string& path) const {
    std::error_code absent;
    if (!fs::is_directory(path, absent)) {
      return fmt::format("{} {}", fs::last_write_time(path, absent).time_since_epoch().count(),
                         fs::file_size(path, absent));
    }
    const auto files = disk_.expand(path);
    return files ? fmt::to_string(fmt::join(*files, "\n")) : "";
  }

  compiler::DiskReader disk_;
  mutable std::map<std::string, std::string> stamps_;
};

void announce(std::string_view text) { fmt::print(stderr, "{}\n", printable(text)); }

void keepLastGood(const Problem& problem) {
  printError(problem.message);
  announce("Still running the last good definition.");
}

class Reloader {
 public:
  explicit Reloader(const std::vector<std::string>& paths) : paths_{paths}, programs_{load()} {}

  [[nodiscard]] const std::vector<ProgramPointer>& programs() const { return programs_; }
  [[nodiscard]] const choreography::Declarations& choreographies() const { return choreographies_; }

  /// False if the server must start again on empty data, since its instances were made by code that has changed.
  bool reloadIfSaved(Engine& engine, server::Observatory& observatory) {
    if (!reader_.hasChanged()) return true;
    try {
      std::vector<ProgramPointer> saved = load();
      const bool keepsInstances = addOlderVersions(saved, programsOf(*engine.catalog()));
      planDeployment({}, saved, {}, Instant{}).value();
      programs_ = std::move(saved);
      if (!keepsInstances) return false;
      observatory.replaceAll(choreographies_);
      engine.deploy(programs_, [](const Result<>& deployed) {
        deployed ? announce("Reloaded. The instances are kept.") : keepLastGood(deployed.problem());
      });
    } catch (const Refused& refusal) {
      keepLastGood(refusal.problem);
    }
    return true;
  }

 private:
  std::vector<ProgramPointer> load() {
    reader_.forget();
    for (const std::string& path : paths_) reader_.watch(path);
    Deployable loaded = loadDeployable(paths_, reader_);
    choreographies_ = std::move(loaded.choreographies);
    return sharePrograms(std::move(loaded.programs));
  }

  /// Versions below the saved ones stay, to migrate from. True if nothing that is hosted has changed or gone.
  static bool addOlderVersions(std::vector<ProgramPointer>& saved, const std::vector<ProgramPointer>& hosted) {
    bool intact = true;
    for (const ProgramPointer& old : hosted) {
      const auto find = [&](auto relation) {
        return std::ranges::find_if(saved, [&](const ProgramPointer& other) {
          return other->saga == old->saga && relation(other->version, old->version);
        });
      };
      if (const auto same = find(std::equal_to{}); same != saved.end()) {
        intact = intact && (*same)->fingerprint == old->fingerprint;
      } else if (find(std::greater{}) != saved.end()) {
        saved.push_back(old);
      } else {
        intact = false;
      }
    }
    return intact;
  }

  const std::vector<std::string>& paths_;
  WatchingReader reader_;
  choreography::Declarations choreographies_;
  std::vector<ProgramPointer> programs_;
};

}  // namespace

void serveForDevelopment(const std::vector<std::string>& paths, server::ServeOptions options) {
  Reloader reloader{paths};
  options.config.store.reset();
  announce("Development mode: the data is temporary, and saved files are reloaded.");
  for (bool again = true; again;) {
    const ScratchFolder folder;
    again = false;
    options.data = folder.path();
    options.programs = reloader.programs();
    options.choreographies = reloader.choreographies();
    options.keepServing = [&](Engine& engine, server::Observatory& observatory, const std::string& address) {
      options.listen = address;
      again = !reloader.reloadIfSaved(engine, observatory);
      return !again;
    };
    server::serve(options).value();
    if (again) announce("Reloaded on empty data, since a version has changed.");
  }
}

}  // namespace skald::cli
