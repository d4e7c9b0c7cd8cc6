//! The `framelens` command line.

mod answers;
mod commands;
mod describe;
mod layers;
mod output;
mod picture;
mod sheet;
mod window;
mod words;

use clap::{Parser, Subcommand};
use commands::{
    buffer, call, calls, capture, doctor, events, info, keep, mesh, messages, pixel, query, replay, resources, save,
    shader, state, targets, texture, trigger, trim,
};
use framelens_query::{Failure, FailureKind};
use std::io::ErrorKind;
use std::process::ExitCode;

const CHECK_FAILED: u8 = 1;
const WRONG_USE: u8 = 2;
const CANNOT_DO: u8 = 3;

const TOOLS: framelens_replay::Tools = framelens_replay::Tools {
    show: framelens_shader_text::show,
    compile: |source, stage, entry_point, version| {
        framelens_shader_text::compile(source, stage, entry_point, version)
            .map(|made| (made.code, made.entry_point, made.warnings))
    },
};

/// Records a Vulkan or OpenGL program, replays it, and shows any draw of any frame.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 success; 1 a check failed; 2 wrong use or a bad file; 3 this driver or device cannot do it."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Report as JSON on standard output
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Capture(capture::Arguments),
    Targets(targets::Arguments),
    Trigger(trigger::Arguments),
    Info(info::Arguments),
    Calls(calls::Arguments),
    Events(events::Arguments),
    Replay(replay::Arguments),
    Trim(trim::Arguments),
    Import(commands::import::Arguments),
    Export(commands::export::Arguments),
    Save(save::Arguments),
    Call(call::Arguments),
    State(state::Arguments),
    Resources(resources::Arguments),
    Texture(texture::Arguments),
    Buffer(buffer::Arguments),
    Mesh(mesh::Arguments),
    Shader(shader::Arguments),
    Pixel(pixel::Arguments),
    Messages(messages::Arguments),
    Profile(commands::profile::Arguments),
    Experiment(commands::experiment::Arguments),
    Diff(commands::diff::Arguments),
    Advise(commands::advise::Arguments),
    Check(commands::check::Arguments),
    Mcp(commands::mcp::Arguments),
    Schema(commands::schema::Arguments),
    Edits(commands::edits::Arguments),
    Rgp(commands::rgp::Arguments),
    Query(query::Arguments),
    Frames(commands::frames::Arguments),
    Notes(commands::notes::Arguments),
    Ui(commands::ui::Arguments),
    Devices(commands::devices::Arguments),
    Packages(commands::packages::Arguments),
    Fetch(commands::fetch::Arguments),
    Doctor(doctor::Arguments),
    #[command(name = framelens_host::remote::errand::AGENT_COMMAND, hide = true)]
    Agent {
        words: Vec<std::ffi::OsString>,
    },
    #[command(name = framelens_host::remote::SHADER_COMMAND, hide = true)]
    ShaderProcess,
    #[command(name = framelens_host::REPLAY_COMMAND, hide = true)]
    ReplayProcess,
    #[command(name = framelens_vulkan_measure::COST_COMMAND, hide = true)]
    CostProcess,
    #[command(name = framelens_file::settings::KEEP_COMMAND, hide = true)]
    Keep(keep::Arguments),
}

fn run(Cli { command, json }: Cli) -> anyhow::Result<u8> {
    match command {
        Command::Capture(arguments) => capture::run(arguments, json),
        Command::Targets(arguments) => targets::run(arguments, json).map(|()| 0),
        Command::Trigger(arguments) => trigger::run(arguments, json).map(|()| 0),
        Command::Trim(arguments) => trim::run(arguments, json).map(|()| 0),
        Command::Import(arguments) => commands::import::run(arguments, json),
        Command::Export(arguments) => commands::export::run(arguments, json).map(|()| 0),
        Command::Keep(arguments) => keep::run(arguments).map(|()| 0),
        Command::Info(arguments) => info::run(arguments, json).map(|()| 0),
        Command::Calls(arguments) => calls::run(arguments, json).map(|()| 0),
        Command::Events(arguments) => events::run(arguments, json).map(|()| 0),
        Command::Replay(arguments) => replay::run(arguments, json),
        Command::Save(arguments) => save::run(arguments, json).map(|()| 0),
        Command::Call(arguments) => call::run(arguments, json).map(|()| 0),
        Command::State(arguments) => state::run(arguments, json).map(|()| 0),
        Command::Resources(arguments) => resources::run(arguments, json).map(|()| 0),
        Command::Texture(arguments) => texture::run(arguments, json).map(|()| 0),
        Command::Buffer(arguments) => buffer::run(arguments, json).map(|()| 0),
        Command::Mesh(arguments) => mesh::run(arguments, json).map(|()| 0),
        Command::Shader(arguments) => shader::run(arguments, json).map(|()| 0),
        Command::Pixel(arguments) => pixel::run(arguments, json).map(|()| 0),
        Command::Messages(arguments) => messages::run(arguments, json).map(|()| 0),
        Command::Profile(arguments) => commands::profile::run(arguments, json).map(|()| 0),
        Command::Experiment(arguments) => commands::experiment::run(arguments, json).map(|()| 0),
        Command::Diff(arguments) => commands::diff::run(arguments, json),
        Command::Advise(arguments) => commands::advise::run(arguments, json).map(|()| 0),
        Command::Check(arguments) => commands::check::run(arguments, json),
        Command::Mcp(arguments) => commands::mcp::run(arguments).map(|()| 0),
        Command::Schema(arguments) => commands::schema::run(arguments, json).map(|()| 0),
        Command::Edits(arguments) => commands::edits::run(arguments, json).map(|()| 0),
        Command::Rgp(arguments) => commands::rgp::run(arguments, json).map(|()| 0),
        Command::Query(arguments) => query::run(arguments).map(|()| 0),
        Command::Frames(arguments) => commands::frames::run(arguments, json).map(|()| 0),
        Command::Notes(arguments) => commands::notes::run(arguments, json).map(|()| 0),
        Command::Ui(arguments) => commands::ui::run(arguments, json).map(|()| 0),
        Command::Doctor(arguments) => doctor::run(arguments, json),
        Command::Devices(arguments) => commands::devices::run(arguments, json).map(|()| 0),
        Command::Packages(arguments) => commands::packages::run(arguments, json).map(|()| 0),
        Command::Fetch(arguments) => commands::fetch::run(arguments, json).map(|()| 0),
        Command::Agent { words } => Ok(framelens_agent::run(&words, layers::unpack).map(|()| 0)?),
        Command::ShaderProcess => Ok(framelens_agent::serve_shaders(TOOLS).map(|()| 0)?),
        Command::CostProcess => Ok(framelens_vulkan_measure::serve_costs().map(|()| 0)?),
        Command::ReplayProcess => {
            // SAFETY: no thread has been started.
            let mut engine = unsafe { framelens_replay::engine(TOOLS) };
            Ok(framelens_host::serve_standard_streams(|request, replies| engine.answer(request, replies))
                .map(|()| 0)?)
        }
    }
}

fn main() -> ExitCode {
    ExitCode::from(run(Cli::parse()).unwrap_or_else(|error| {
        // The reader has what it wanted, as with `| head`.
        if error.downcast_ref::<std::io::Error>().is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe) {
            return 0;
        }
        output::tell_lines(&format!("error: {error:#}"));
        match error.downcast_ref::<Failure>().map(|failure| failure.kind) {
            Some(FailureKind::Unsupported | FailureKind::Crashed) => CANNOT_DO,
            _ => WRONG_USE,
        }
    }))
}
