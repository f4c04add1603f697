find_package(SQLite3 REQUIRED)
skald_test(skald_sqlite skald_postgres skald_sim SQLite::SQLite3)
