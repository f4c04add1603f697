#pragma once

#include <filesystem>

namespace skald::sqlite {

/// The folder of a store, locked against other stores for as long as this lives. What is missing of the folder and its
/// database file is created, for the owner alone and durably. Throws `Refused`.
class DataFolder {
 public:
  explicit DataFolder(const std::filesystem::path& folder);

  [[nodiscard]] const std::filesystem::path& databaseFile() const { return databaseFile_; }

 private:
  class Descriptor {
   public:
    Descriptor(const std::filesystem::path& path, int flags);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    void sync() const;
    [[nodiscard]] bool tryLock() const;

   private:
    std::filesystem::path path_;
    int number_;
  };

  static std::filesystem::path created(const std::filesystem::path& folder);

  Descriptor folder_;
  std::filesystem::path databaseFile_;
};

}  // namespace skald::sqlite
