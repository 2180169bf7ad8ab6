//! Project chores: the demo, tests, generated docs, archives and benchmarks.
