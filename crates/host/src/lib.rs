//! Launches programs under the layers, and runs and restarts replay processes.

mod crash;
mod layers;
mod outputs;
mod replayer;
mod run;
mod verify;

pub use layers::Layers;
pub use outputs::Saved;
pub use replayer::{REPLAY_COMMAND, Replayer, serve_standard_streams};
pub use run::{Progress, Recorded, Run};
pub use verify::{Tally, Verdict, Verification};
