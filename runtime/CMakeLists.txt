find_package(Boost 1.81 CONFIG REQUIRED)
find_package(date REQUIRED)
find_package(simdjson REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

skald_library(skald_core core
  PUBLIC fmt::fmt Boost::headers
  PRIVATE date::date-tz simdjson::simdjson ${UTF8PROC_LIBRARY})
skald_library(skald_engine engine PUBLIC skald_core)
skald_library(skald_sim sim PUBLIC skald_engine)

find_package(SQLite3 REQUIRED)
skald_library(skald_sqlite store/sqlite PUBLIC skald_core PRIVATE SQLite::SQLite3 Threads::Threads)
