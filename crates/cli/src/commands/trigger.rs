use super::MachineChoice;
use super::capture::{describe, describe_left, seconds};
use crate::output;
use anyhow::{Result, bail};
use framelens_host::control::{Mode, Target, Trigger};
use framelens_host::remote::Control;
use std::path::Path;

/// Ask a running program for frames, or save its flight recorder
#[derive(clap::Args)]
pub struct Arguments {
    /// A process id or a program's name, if several are running
    target: Option<String>,
    /// Wait this long first
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "frame")]
    after: Option<f64>,
    /// Start at this frame [default: the next]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frame: Option<u32>,
    /// How many frames; of a flight recorder, its last so many [default: 1, or all that it keeps]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    count: Option<u32>,
    /// Return only once the capture has been saved
    #[arg(long)]
    wait: bool,
    #[command(flatten)]
    machine: MachineChoice,
}

fn choose(mut targets: Vec<Target>, named: Option<&str>) -> Result<u32> {
    let program = |target: &Target| Some(Path::new(target.command.first()?).file_name()?.to_str()?.to_owned());
    targets.retain(|target| {
        named.is_none_or(|name| name == target.pid.to_string() || program(target).as_deref() == Some(name))
    });
    // A launcher or a helper process may have loaded the driver too.
    for is_likelier in [|target: &Target| target.mode != Mode::WholeRun, |target: &Target| target.rendering] {
        if targets.iter().any(is_likelier) {
            targets.retain(is_likelier);
        }
    }
    match (targets.as_slice(), named) {
        ([one], _) => Ok(one.pid),
        ([], Some(name)) => bail!("no target is called {name}: `framelens targets` lists them"),
        ([], None) => bail!(
            "there is no target: no program is running under framelens (start one with `framelens capture --on-request`)"
        ),
        _ => bail!(
            "several programs are running, so name one: {}",
            targets
                .iter()
                .map(|one| format!("{} ({})", one.pid, program(one).unwrap_or_default()))
                .collect::<Vec<_>>()
                .join(", ")
        ),
    }
}

pub fn run(arguments: Arguments, json: bool) -> Result<()> {
    let trigger =
        Trigger { after_seconds: arguments.after.unwrap_or(0.0), at_frame: arguments.frame, count: arguments.count };
    let mut control = Control::of(&arguments.machine.on)?;
    let pid = choose(control.targets()?, arguments.target.as_deref())?;
    let accepted = control.trigger(pid, trigger)?;
    let target = accepted.target.clone();
    if target.rendering && target.frames == 0 {
        output::tell(
            "warning: the program has not ended a frame yet; if it never presents, record it with --frame-end submit",
        );
    }
    // Saving a flight recorder needs nothing more from the program.
    let is_immediate = target.mode == Mode::FlightRecorder && arguments.after.is_none() && arguments.frame.is_none();
    let bar = output::progress("waiting for the capture", None);
    let kept = (arguments.wait || is_immediate).then(|| accepted.wait()).transpose()?;
    bar.finish_and_clear();
    if json {
        let (saved, fetched) = kept.map(|kept| (kept.saved, kept.fetched)).unzip();
        return output::print_json(&crate::answers::Triggered { target, saved, fetched });
    }
    output::print_lines([kept.map_or_else(
        || format!("triggered process {}; its captures are named after {}", target.pid, target.output),
        |kept| if kept.fetched { describe(&kept.saved) } else { describe_left(&kept.saved, &arguments.machine.on) },
    )])
}
