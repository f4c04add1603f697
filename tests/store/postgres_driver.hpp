#pragma once

#include <cstdlib>

#include "runtime/store/postgres/connection.hpp"
#include "runtime/store/postgres/postgres_store.hpp"
#include "tests/store/stores.hpp"

namespace skald::testing {

inline Secret testDatabase() {
  const char* url = std::getenv("SKALD_TEST_POSTGRES");
  REQUIRE_MESSAGE(url != nullptr, "run this program through tests/support/postgres_server.py");
  return Secret{url};
}

class OnPostgres final : public StoreDriver {
 public:
  struct Joining {};

  /// On an empty database.
  OnPostgres() {
    postgres::Connection{testDatabase()}.execute("DROP SCHEMA IF EXISTS skald CASCADE");
    reopen();
  }
  /// As another node.
  explicit OnPostgres(Joining /*tag*/) { reopen(); }

  Store& store() override { return *store_; }
  void advance() override { mailbox_.runNext(); }
  Opening reopen() override {
    store_.reset();
    store_ = openPostgresStore(testDatabase(), mailbox_.executor()).value();
    return open();
  }

 private:
  Mailbox mailbox_;
  std::unique_ptr<Store> store_;
};

}  // namespace skald::testing

TYPE_TO_STRING(skald::testing::OnPostgres);
