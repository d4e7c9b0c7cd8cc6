//! A courtyard at dusk, drawn with wgpu, for framelens to debug.
//!
//! `scene` says what a frame shows, `renderer` puts the passes in order, and `glitch` holds the planted fault.

mod bindings;
mod debugger;
mod error_log;
mod frame;
mod glitch;
mod gpu;
mod mesh;
mod objects;
mod offscreen;
mod options;
mod passes;
mod patterns;
mod picture;
mod pipeline;
mod renderer;
mod scene;
mod targets;
mod window;

use std::process::ExitCode;

use options::Request;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    error_log::install();
    let outcome = match options::parse(std::env::args_os().skip(1)) {
        Ok(Request::Help) => {
            print!("{}", options::HELP);
            Ok(())
        }
        Ok(Request::Draw(options)) if options.offscreen => offscreen::run(&options),
        Ok(Request::Draw(options)) => window::run(&options),
        Err(message) => {
            eprintln!("framelens-demo: {message}\nRun with --help to see the options.");
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("framelens-demo: {error}");
            ExitCode::FAILURE
        }
    }
}
