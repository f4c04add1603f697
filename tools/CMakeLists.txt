find_package(Boost 1.81 REQUIRED COMPONENTS url)

skald_library(skald_client client PUBLIC fmt::fmt PRIVATE Boost::url Threads::Threads)
