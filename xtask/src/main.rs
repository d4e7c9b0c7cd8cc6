//! Development tasks, run as `cargo xtask TASK`.

mod agents;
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
    /// Packs a release build into target/dist, with the agents for x86-64 and arm64 Linux and any built for Android.
    Dist,
    /// Builds only the agents for Linux.
    Agents(agents::Arguments),
    /// Builds the agents and layers for Android, with the NDK.
    Android(agents::AndroidArguments),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Generate { check } => generate::run(check),
        Task::Bench(arguments) => bench::run(arguments),
        Task::Dist => dist::run(),
        Task::Agents(arguments) => agents::build_for_linux(&arguments).map(|folder| println!("{}", folder.display())),
        Task::Android(arguments) => agents::android(arguments),
    }
}

fn workspace_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}
