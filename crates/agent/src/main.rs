//! The small agent: all of framelens that another machine needs.

use framelens_host::REPLAY_COMMAND;
use framelens_host::remote::errand::AGENT_COMMAND;
use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

fn run(words: &[OsString]) -> io::Result<()> {
    match words.first().and_then(|word| word.to_str()) {
        Some(AGENT_COMMAND) => framelens_agent::run(&words[1..], |scratch| framelens_agent::unpack_layer(&[], scratch)),
        // The keeper trims captures in one.
        Some(REPLAY_COMMAND) => {
            // SAFETY: no thread has been started.
            let mut engine = unsafe { framelens_replay::engine(framelens_agent::HOSTS_TOOLS) };
            framelens_host::serve_standard_streams(|request, replies| engine.answer(request, replies))
        }
        Some(framelens_vulkan_measure::COST_COMMAND) => framelens_vulkan_measure::serve_costs(),
        _ => Err(io::Error::other("framelens starts this program itself, when it is given --on")),
    }
}

fn main() -> ExitCode {
    let failure = run(&std::env::args_os().skip(1).collect::<Vec<_>>()).err();
    failure.inspect(|cause| eprintln!("{cause}")).map_or(ExitCode::SUCCESS, |_| ExitCode::from(2))
}
