//! Properties of encoding, decoding and viewing calls.

mod calls;
mod definitions;
mod generator;
mod promises;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
