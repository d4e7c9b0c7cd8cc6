use super::choices::EditedFile;
use crate::output::{self, counted};
use crate::window::Window;
use crate::{CHECK_FAILED, picture};
use anyhow::{Context, Result, bail, ensure};
use framelens_host::{Tally, Verification};
use framelens_query::{FrameRange, Query, Replay, Reply};
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Replay a capture; no display is needed
#[derive(clap::Args)]
pub struct Arguments {
    /// Stop after frame B, and verify, save or show only from frame A
    #[arg(long, value_name = "A-B")]
    frames: Option<FrameRange>,
    /// Compare each picture and each readback with the program's own
    #[arg(long)]
    verify: bool,
    /// Save each frame's picture as DIR/frame-000005.png
    #[arg(long, value_name = "DIR")]
    screenshots: Option<PathBuf>,
    /// Show the frames in a window
    #[arg(long)]
    window: bool,
    /// Start again at the end, until the window is closed or you interrupt
    #[arg(long = "loop", conflicts_with = "verify")]
    repeat: bool,
    #[command(flatten)]
    file: EditedFile,
}

pub fn run(arguments: Arguments, json: bool) -> Result<u8> {
    let (mut capture, frames) = arguments.file.open_frames(arguments.frames)?;
    if let Some(folder) = &arguments.screenshots {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    }
    let pictures = arguments.window || arguments.screenshots.is_some();
    let query = Query::Replay(Replay { frames: Some(frames), pictures, checks: arguments.verify, ..Replay::default() });
    let (mut tally, mut window, mut screenshots) = (Tally::default(), Window::default(), BTreeSet::new());
    let bar = output::progress("replaying", Some(frames.last));
    loop {
        let answer = capture.ask(query.clone(), &bar, |reply, texels| {
            match reply {
                Reply::Check(check) => tally.add(check),
                Reply::Picture { frame, presented, image } => {
                    if let Some(folder) = &arguments.screenshots {
                        output::write_file(
                            &folder.join(format!("frame-{frame:06}.png")),
                            &picture::to_png(&image, texels, presented)?,
                        )?;
                        screenshots.insert(frame);
                    }
                    if arguments.window {
                        window.show(frame, &image, texels)?;
                        ensure!(!window.is_closed(), "the window was closed before the replay had finished");
                    }
                }
                _ => {}
            }
            Ok(())
        });
        if window.is_closed() && !arguments.verify {
            break;
        }
        answer?;
        if arguments.window && !window.has_shown() {
            bail!("there is no picture to show in {frames}");
        } else if !arguments.repeat {
            break;
        }
    }
    if tally.has_difference() {
        bar.set_message("a checksum differs; replaying again to see whether it repeats");
    }
    let verification =
        arguments.verify.then(|| tally.judge(&mut capture.replayer, &capture.path, frames)).transpose()?;
    bar.finish_and_clear();
    let without_picture = u64::from(frames.last - frames.first) + 1 - screenshots.len() as u64;
    if arguments.screenshots.is_some() && without_picture > 0 && !window.is_closed() {
        output::tell(&format!(
            "warning: {} neither presented nor wrote a colour target, and so gave no screenshot",
            counted(without_picture, "frame")
        ));
    }
    let verified = verification.as_ref().map(Verification::has_passed);
    if json {
        output::print_json(&crate::answers::Replayed {
            frames,
            screenshots: screenshots.len(),
            verified,
            verification,
        })?;
    } else {
        output::print_lines(
            verification
                .map_or_else(|| vec![format!("replayed {frames}")], |verification| verification.explain(frames)),
        )?;
    }
    Ok(if verified == Some(false) { CHECK_FAILED } else { 0 })
}
