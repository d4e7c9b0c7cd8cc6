//! Other machines, reached through the user's own ssh or adb.
//!
//! Each link is one ssh or adb process whose standard streams lead to an agent, so the agent listens nowhere. What must
//! outlast a link lies in the agent's home as files, and nearly every errand can be sent twice. A link that drops is
//! therefore simply made again.

pub mod adb;
mod agents;
mod connection;
mod control;
pub mod errand;
mod link;
mod replay;
mod run;
pub mod transfer;

pub use agents::{AGENT_FILE, AGENTS_VARIABLE, LAYER_FILE};
pub use control::{Control, Triggered};
pub use link::Link;
pub use replay::SHADER_COMMAND;
pub(crate) use replay::{RemoteReplay, create_rgp_profile};
pub use run::{Happening, fetch_waiting, list_waiting, record};

use framelens_query::{Failure, FailureKind};

fn unsupported(message: impl ToString) -> Failure {
    FailureKind::Unsupported.because(message)
}
