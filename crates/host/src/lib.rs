//! Launches programs under the layers, and runs and restarts replay processes.

pub mod control;
mod crash;
mod keeper;
mod layers;
mod replayer;
mod run;
mod verify;

pub use keeper::{Keeper, Notice, Saved};
pub use layers::Layers;
pub use replayer::{REPLAY_COMMAND, Replayer, serve_standard_streams};
pub use run::{Options, Progress, Recorded};
pub use verify::{Tally, Verdict, Verification};
