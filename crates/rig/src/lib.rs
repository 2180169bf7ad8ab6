//! Runs Terraform against the simulator, for tests, the demo and benchmarks.
