find_package(Boost 1.81 CONFIG REQUIRED)
find_package(date REQUIRED)
find_package(simdjson REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

skald_library(skald_core core
  PUBLIC fmt::fmt Boost::headers
  PRIVATE date::date-tz simdjson::simdjson ${UTF8PROC_LIBRARY})
