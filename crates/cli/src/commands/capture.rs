use crate::{CANNOT_DO, layers, output};
use anyhow::Result;
use clap::ValueEnum;
use framelens_file::settings::Tracking;
use framelens_file::{EXTENSION, FrameEnds};
use framelens_host::{Recorded, Run};
use indicatif::HumanBytes;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Record a program's whole run
///
/// The program's output and exit status are passed on. Each process that renders gives one file: the first gets the
/// name asked for, and the others NAME.2.flens and so on.
#[derive(clap::Args)]
pub struct Arguments {
    /// Where to save the capture [default: PROGRAM.flens]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What ends a frame, besides presents and frame-boundary markers
    #[arg(long, value_enum, default_value = "present", ignore_case = true)]
    frame_end: FrameEnd,
    /// Store no checksums, so that `replay --verify` has nothing to compare
    #[arg(long)]
    no_checksums: bool,
    /// How to find the program's writes to mapped memory
    #[arg(long, value_enum, default_value = "pages", ignore_case = true)]
    track_memory: TrackMemory,
    /// The graphics API to record
    #[arg(long, value_parser = ["vulkan"], ignore_case = true)]
    api: Option<String>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

#[derive(ValueEnum, Clone, Copy)]
enum FrameEnd {
    /// Nothing else
    Present,
    /// Each submit that carries work, for programs that never present
    Submit,
}

#[derive(ValueEnum, Clone, Copy)]
enum TrackMemory {
    /// Ask the kernel which pages were written (Linux 6.7), or else compare
    Pages,
    /// Compare all mapped memory with a copy
    Compare,
}

pub fn run(arguments: Arguments, json: bool) -> Result<u8> {
    let after_program =
        || Path::new(Path::new(&arguments.command[0]).file_name().unwrap_or_default()).with_added_extension(EXTENSION);
    let run = Run {
        output: arguments.output.unwrap_or_else(after_program),
        command: arguments.command,
        frame_ends: match arguments.frame_end {
            FrameEnd::Present => FrameEnds::Present,
            FrameEnd::Submit => FrameEnds::Submit,
        },
        checksums: !arguments.no_checksums,
        tracking: match arguments.track_memory {
            TrackMemory::Pages => Tracking::Pages,
            TrackMemory::Compare => Tracking::Compare,
        },
    };
    let bar = output::progress("recording", None);
    let Recorded { status, files } = run.record(layers::unpack, |progress| {
        let waiting =
            if progress.awaiting_children { "; waiting for the processes that the program started" } else { "" };
        bar.set_message(format!(
            "recording: {}, {}{waiting}",
            output::counted(progress.frames.into(), "frame"),
            HumanBytes(progress.bytes)
        ));
    })?;
    bar.finish_and_clear();
    for file in &files {
        let frames = output::counted((file.frames.last - file.frames.first + 1).into(), "frame");
        let state = if file.complete { "" } else { ", incomplete" };
        output::tell(&format!(
            "saved {} ({}: {frames}, {}{state})",
            file.path.display(),
            file.program.split(" -").next().unwrap_or_default(),
            HumanBytes(file.bytes)
        ));
        if let Some(earlier) = &file.set_aside {
            output::tell(&format!(
                "this run failed, so the earlier file of that name is kept as {}",
                earlier.display()
            ));
        }
    }
    if files.is_empty() {
        output::tell(
            "nothing was recorded: the program did not use Vulkan, or could not load the layer (try `framelens doctor`)",
        );
    }
    if json {
        output::print_json(&serde_json::json!({"status": status, "files": files}))?;
    }
    Ok(if status == 0 && files.is_empty() { CANNOT_DO } else { status })
}
