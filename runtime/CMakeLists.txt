skald_library(skald_core core PUBLIC fmt::fmt)
