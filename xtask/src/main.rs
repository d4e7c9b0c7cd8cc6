//! Development tasks, run as `cargo xtask TASK`.

mod generate;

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
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Generate { check } => generate::run(check),
    }
}

fn workspace_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}
