//! A courtyard at dusk, drawn with wgpu, for framelens to debug.
//!
//! `scene` says what a frame shows, `renderer` puts the passes in order, and `glitch` and `faults` plant faults.

mod bindings;
mod debugger;
mod error_log;
mod faults;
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

use options::{Options, Request};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    error_log::install();
    let request = options::parse(std::env::args_os().skip(1));
    if let Ok(Request::Draw(Options { fault: Some(fault), .. })) = request {
        faults::plant(fault);
    }
    let outcome = match request {
        Ok(Request::Help) => {
            print!("{}", options::HELP);
            faults::ALL.iter().for_each(|(_, name, effect)| println!("  {name:20} {effect}"));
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
