#include "tests/server/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace skald::testing {

Process::Process(std::vector<std::string> arguments, std::filesystem::path errorFile)
    : errorFile_{std::move(errorFile)} {
  arguments.insert(arguments.begin(), SKALD_BINARY);
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error{"cannot make a pipe"};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, errorFile_.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  const int error = ::posix_spawn(&id_, SKALD_BINARY, &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  ::close(ends[1]);
  output_ = ends[0];
  if (error != 0) throw std::runtime_error{"cannot start " SKALD_BINARY};
}

Process::~Process() {
  signal(SIGKILL);
  wait();
  ::close(output_);
}

std::string Process::readLine() const {
  std::string line;
  for (char byte = 0; ::read(output_, &byte, 1) == 1 && byte != '\n';) line += byte;
  return line;
}

std::string Process::errors() const {
  std::ostringstream text;
  text << std::ifstream{errorFile_}.rdbuf();
  return text.str();
}

void Process::signal(int number) const {
  if (!status_) ::kill(id_, number);
}

int Process::wait() {
  if (int status = 0; !status_ && ::waitpid(id_, &status, 0) == id_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_.value_or(-1);
}

}  // namespace skald::testing
