# Each item checks what the server answers, so a small run keeps the benchmarks working. Their times do not count here.
skald_script_test(bench ../../tools/bench/wide/bench.py --scale 0.002
  store fan-out one-instance broadcast deferred large-messages send-file webhooks children callers feed replay programs)
set_property(TEST bench PROPERTY ENVIRONMENT PYTHONDONTWRITEBYTECODE=1)
