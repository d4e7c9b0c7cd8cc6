//! Development tasks, run as `cargo xtask TASK`.

mod bench;
mod dist;
mod generate;
mod release;

use clap::Parser;
use std::path::{Path, PathBuf};

#[derive(Parser)]
enum Task {
    /// Writes the Vulkan tables from the registry and the annotations.
    Generate {
        /// Writes nothing, and fails if the committed tables are out of date.
        #[arg(long)]
        check: bool,
    },
    /// Measures recording, triggers and replay beside GFXReconstruct, apitrace and RenderDoc.
    Bench(bench::Arguments),
    /// Packs a release build into target/dist.
    Dist,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Generate { check } => generate::run(check),
        Task::Bench(arguments) => bench::run(arguments),
        Task::Dist => dist::run(),
    }
}

fn workspace_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}
