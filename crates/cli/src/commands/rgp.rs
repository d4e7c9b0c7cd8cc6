use super::{DeviceChoice, OpenCapture, ask};
use crate::output;
use anyhow::{Context, Result, bail, ensure};
use framelens_file::Outline;
use framelens_host::rgp::{self, Link, LinkNews, RgpProfile, RgpSettings, profiles};
use framelens_host::{Cancel, ReplayContext};
use framelens_query::{EventId, FailureKind, Reply};
use indicatif::HumanBytes;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use std::io::{self, BufRead, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender};

const MAX_LINE_BYTES: u64 = 4096;

/// Keep Radeon GPU Profiler's profiles in a capture, and open them with the selection linked
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Args)]
struct ProfileChoice {
    file: PathBuf,
    /// The frame whose profile is meant, if there are several
    #[arg(long, value_name = "N")]
    frame: Option<u32>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Replay a frame under RADV's tracing, and embed the profile; needs an AMD GPU
    Create {
        file: PathBuf,
        /// [default: the first]
        #[arg(long, value_name = "N")]
        frame: Option<u32>,
        /// Trace only the submit that holds this event
        #[arg(long, value_name = "EVENT")]
        at: Option<EventId>,
        #[command(flatten)]
        device: DeviceChoice,
    },
    /// Embed a profile, in the place of the frame's earlier one
    Attach {
        file: PathBuf,
        profile: PathBuf,
        /// The frame that it shows [default: the first]
        #[arg(long, value_name = "N")]
        frame: Option<u32>,
    },
    /// List the embedded profiles
    List { file: PathBuf },
    /// Save an embedded profile as a file
    Extract {
        #[command(flatten)]
        profile: ProfileChoice,
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
    /// Start RGP on an embedded profile; prints the events selected there, and selects those on standard input
    Open {
        #[command(flatten)]
        profile: ProfileChoice,
        /// RGP's executable, which is remembered
        #[arg(long, value_name = "PATH")]
        rgp: Option<PathBuf>,
    },
    /// Show RGP's actions in the window; these commands work either way
    Enable {
        /// RGP's executable, which is remembered
        #[arg(long, value_name = "PATH")]
        rgp: Option<PathBuf>,
    },
    /// Hide RGP's actions in the window
    Disable,
}

enum Happening {
    News(LinkNews),
    Typed(String),
    Interrupted,
}

/// Lets a command remove its private folder before it ends.
fn on_interrupt(react: impl Fn() + Send + 'static) -> Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::spawn(move || signals.forever().for_each(|_| react()));
    Ok(())
}

fn describe(RgpProfile { frame, bytes, events }: &RgpProfile) -> String {
    let shown = events.map_or(format!("frame {frame}"), |events| format!("events {events}"));
    format!("profile of {shown} ({})", HumanBytes(*bytes))
}

fn report_embedded(profile: &RgpProfile, file: &Path, json: bool) -> Result<()> {
    if json {
        return output::print_json(profile);
    }
    output::print_lines([format!("embedded the {} in {}", describe(profile), file.display())])
}

fn frame_or_first(file: &Path, frame: Option<u32>) -> Result<u32> {
    Ok(frame.unwrap_or(super::read_outline(file, Outline::read)?.frames().first))
}

fn create(file: &Path, (frame, at): (u32, Option<EventId>), context: ReplayContext) -> Result<RgpProfile> {
    let (cancel, bar) = (Cancel::default(), output::progress("tracing", None));
    let interrupted = cancel.clone();
    on_interrupt(move || interrupted.cancel())?;
    Ok(rgp::create(file, (frame, at), &context, &cancel, &mut |reply, _: &[u8]| {
        if let Reply::Warning(warning) = reply {
            bar.suspend(|| output::tell(&format!("warning: {warning}")));
        }
        Ok(())
    })?)
}

fn extract(ProfileChoice { file, frame }: ProfileChoice, path: &Path, json: bool) -> Result<()> {
    let (profile, fresh) = (profiles::find(&file, frame)?, output::Replacement::of(path)?);
    ensure!(
        path.canonicalize().ok() != Some(file.canonicalize()?),
        "cannot write {}: it is the capture",
        path.display()
    );
    profiles::extract(&file, profile.frame, &mut std::fs::File::create(fresh.path())?)?;
    fresh.commit()?;
    if json {
        return output::print_written(&profile, path);
    }
    output::print_lines([format!("saved the {} as {}", describe(&profile), path.display())])
}

fn read_line() -> Option<String> {
    let mut line = Vec::new();
    io::stdin().lock().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok().filter(|&length| length > 0)?;
    Some(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().into())
}

fn find_rgp(given: Option<PathBuf>) -> Result<PathBuf> {
    const HOW: &str = "give it once with --rgp PATH, and it is remembered";
    let given = match (given, RgpSettings::read()?.path.map(PathBuf::from)) {
        (Some(given), _) => given,
        (None, Some(known)) if known.exists() => return Ok(known),
        (None, known) if !io::stdin().is_terminal() => match known {
            Some(known) => bail!("RGP is no longer at {}: {HOW}", known.display()),
            None => bail!("RGP's path is not known: {HOW}"),
        },
        (None, _) => {
            output::tell("where is RGP? Type the path of RadeonGPUProfiler:");
            let typed = read_line()
                .filter(|line| !line.is_empty())
                .with_context(|| format!("RGP's path is not known: {HOW}"))?;
            // A terminal quotes a file that is dropped on it.
            let typed = Path::new(typed.trim_matches(['\'', '"']));
            typed.strip_prefix("~").map_or(typed.into(), |rest| std::env::home_dir().unwrap_or_default().join(rest))
        }
    };
    Ok(RgpSettings::change(None, Some(&given))?.path.map_or(given, PathBuf::from))
}

fn pass_on_input(happenings: SyncSender<Happening>) {
    let lines = std::iter::from_fn(read_line).filter(|line| !line.is_empty());
    let _ = lines.map(Happening::Typed).try_for_each(|line| happenings.send(line));
}

fn open(ProfileChoice { file, frame }: ProfileChoice, rgp: Option<PathBuf>, json: bool) -> Result<()> {
    let (profile, rgp) = (profiles::find(&file, frame)?, find_rgp(rgp)?);
    let events = {
        let mut capture = OpenCapture::new(file.clone(), None)?;
        ask!(capture, Events, rgp::events_of(profile.frame)).0.events
    };
    let (sender, happenings) = mpsc::sync_channel(64);
    let (news, interrupts) = (sender.clone(), sender.clone());
    on_interrupt(move || drop(interrupts.send(Happening::Interrupted)))?;
    let link = Link::open(&rgp, &file, &profile, &events, move |one| drop(news.send(Happening::News(one))))?;
    output::tell(&format!("started RGP on the {}, and listening on port {}", describe(&profile), link.port));
    let mut unread_input = Some(sender);
    for happening in happenings {
        match happening {
            Happening::News(LinkNews::Connected) => {
                output::tell("RGP is connected; type an event such as 5:12 to select it there");
                unread_input.take().map(|sender| std::thread::spawn(|| pass_on_input(sender)));
            }
            Happening::News(LinkNews::Disconnected) => output::tell("RGP has left the link"),
            Happening::News(LinkNews::Selected { at, name }) if json => {
                output::print_lines([serde_json::to_string(&crate::answers::RgpSelection {
                    event: at,
                    name: name.into(),
                })?])?
            }
            Happening::News(LinkNews::Selected { at, name }) => output::print_lines([format!("{at} {name}")])?,
            Happening::News(LinkNews::Unknown(number)) => {
                output::tell(&format!("warning: RGP selected its event {number}, which the frame does not have"))
            }
            Happening::News(LinkNews::Ended(status)) if !status.success() => {
                bail!(FailureKind::Unsupported.because(format!("RGP ended with {status}")))
            }
            Happening::News(LinkNews::Ended(_)) | Happening::Interrupted => break,
            Happening::Typed(line) => {
                if let Err(cause) = line.parse().and_then(|at| Ok(link.select(at)?)) {
                    output::tell(&format!("warning: {line} is not selected: {cause}"));
                }
            }
        }
    }
    Ok(())
}

fn switch(enabled: bool, rgp: Option<PathBuf>, json: bool) -> Result<()> {
    let settings = RgpSettings::change(Some(enabled), rgp.as_deref())?;
    if json {
        return output::print_json(&settings);
    }
    output::print_lines([format!("the window {} RGP's actions", if enabled { "shows" } else { "hides" })])
}

pub fn run(arguments: Arguments, json: bool) -> Result<()> {
    match arguments.action {
        Action::Create { file, frame, at, device } => {
            let frame = frame_or_first(&file, frame.or(at.map(|at| at.frame)))?;
            report_embedded(&create(&file, (frame, at), device.into())?, &file, json)
        }
        Action::Attach { file, profile, frame } => {
            report_embedded(&profiles::attach(&file, &profile, frame_or_first(&file, frame)?, None)?, &file, json)
        }
        Action::List { file } if json => output::print_json(&profiles::list(&file)?),
        Action::List { file } => output::print_lines(profiles::list(&file)?.profiles.iter().map(describe)),
        Action::Extract { profile, output } => extract(profile, &output, json),
        Action::Open { profile, rgp } => open(profile, rgp, json),
        Action::Enable { rgp } => switch(true, rgp, json),
        Action::Disable => switch(false, None, json),
    }
}
