//! Starts an agent on another machine, and puts it there first if it is missing.
//!
//! The machine's shell reads one fixed script, and nothing that a user typed. The script says what the machine is, is
//! told the agent's name, asks for its files if it lacks them, and runs it.

use super::agents::{self, AGENT_FILE, Agent, LAYER_FILE};
use super::errand::{AGENT_COMMAND, Hello, VERSION};
use super::{adb, unsupported};
use crate::Machine;
use crate::replayer::ChildChannel;
use framelens_query::Failure;
use framelens_query::protocol::Channel;
use parking_lot::Mutex;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

const MARK: &str = "framelens-link ";
/// Of what a login prints, and of ssh's complaints.
const MAX_CHATTER_BYTES: u64 = 1 << 20;
const ENDING_PATIENCE: Duration = Duration::from_secs(3);
const OLDEST_ANDROID_API: u32 = 29;

/// One line with no single quote, backslash or exclamation mark, so that every login shell passes it on to sh.
fn script(machine: &Machine) -> String {
    let (system, home) = match machine {
        Machine::Adb(_) => ("Android $(uname -m) $(getprop ro.build.version.sdk)", "/data/local/tmp/framelens"),
        _ => ("$(uname -s) $(uname -m)", "${XDG_DATA_HOME:-$HOME/.local/share}/framelens/remote"),
    };
    let steps = [
        format!("echo; echo {MARK}{system}"),
        "read name agent layer package || exit".into(),
        format!(r#"d="{home}/agents/$name""#),
        format!(
            r#"put() {{ f="$d/$1.$$"; echo {MARK}$1; head -c $2 >"$f" && test $(wc -c <"$f") -eq $2 && chmod 755 "$f" && mv "$f" "$d/$1" || {{ rm -f "$f"; exit 1; }}; }}"#
        ),
        format!(
            r#"test -x "$d/{AGENT_FILE}" || (umask 022; mkdir -p "$d" && put {LAYER_FILE} $layer && put {AGENT_FILE} $agent) || exit"#
        ),
        // The shell stays, to turn a signal that ends the agent into a status.
        format!(r#"echo {MARK}ready; "$d/{AGENT_FILE}" {AGENT_COMMAND} serve $package; exit $?"#),
    ];
    format!("sh -c '{}'", steps.join("; "))
}

fn carrier(machine: &Machine) -> Command {
    let mut command;
    if let Machine::Ssh(host) = machine {
        command = Command::new("ssh");
        let has_port = host
            .rsplit_once(':')
            .is_some_and(|(name, port)| port.parse::<u16>().is_ok() && (name.ends_with(']') || !name.contains(':')));
        // A user's forwardings would clash, since there are several links at once.
        let options = ["ConnectTimeout=15", "ServerAliveInterval=5", "ClearAllForwardings=yes", "RemoteCommand=none"];
        command.arg("-T").args(options.iter().flat_map(|option| ["-o", option])).arg("--");
        command.arg(if has_port { format!("ssh://{host}") } else { host.clone() });
    } else {
        command = Command::new("adb");
        if let Machine::Adb(serial) = machine
            && !serial.is_empty()
        {
            command.args(["-s", serial]);
        }
        command.args(["shell", "-T"]);
    }
    command.arg(script(machine));
    command
}

fn target_of(system: &str) -> Result<String, Failure> {
    match system.split_whitespace().collect::<Vec<_>>()[..] {
        ["Linux", processor @ ("x86_64" | "aarch64")] => Ok(format!("{processor}-unknown-linux-gnu")),
        ["Android", processor @ ("x86_64" | "aarch64"), level] => match level.parse() {
            Ok(OLDEST_ANDROID_API..) => Ok(format!("{processor}-linux-android")),
            _ => Err(unsupported(format!("it has Android's API level {level}, and framelens needs Android 10"))),
        },
        _ => Err(unsupported(format!("it is {system}, and framelens needs Linux or Android on x86-64 or arm64"))),
    }
}

fn next_step(input: &mut impl BufRead) -> io::Result<String> {
    for line in input.take(MAX_CHATTER_BYTES).split(b'\n') {
        if let Some(step) = line?.strip_prefix(MARK.as_bytes()) {
            return Ok(String::from_utf8_lossy(step).trim().into());
        }
    }
    Err(io::ErrorKind::UnexpectedEof.into())
}

fn install(agent: &Agent, package: &str, input: &mut impl BufRead, output: &mut impl Write) -> io::Result<()> {
    let size = |path: &Path| path.metadata().map(|file| file.len());
    let sizes = (size(&agent.program)?, agent.layer.as_deref().map_or(Ok(0), size)?);
    writeln!(output, "{} {} {} {package}", agent.name, sizes.0, sizes.1)?;
    loop {
        output.flush()?;
        let wanted = match next_step(input)?.as_str() {
            AGENT_FILE => Some(&agent.program),
            LAYER_FILE => agent.layer.as_ref(),
            _ => return Ok(()),
        };
        wanted.map_or(Ok(0), |path| io::copy(&mut File::open(path)?, output))?;
    }
}

/// The ssh or adb process.
pub struct Carrier {
    pub child: Child,
    /// What it has said while connecting. After that, it goes to our standard error.
    complaints: Arc<Mutex<Option<Vec<u8>>>>,
    fell_silent: mpsc::Receiver<()>,
}

impl Carrier {
    fn start(mut command: Command) -> io::Result<(Self, BufReader<ChildStdout>, BufWriter<ChildStdin>)> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let streams = child.stdout.take().zip(child.stdin.take()).zip(child.stderr.take());
        let ((input, output), mut errors) = streams.ok_or(io::ErrorKind::BrokenPipe)?;
        let (complaints, (speaking, fell_silent)) = (Arc::new(Mutex::new(Some(Vec::new()))), mpsc::channel());
        let kept = Arc::clone(&complaints);
        std::thread::spawn(move || {
            let (_speaking, mut buffer) = (speaking, [0; 4096]);
            while let Ok(length @ 1..) = errors.read(&mut buffer) {
                match &mut *kept.lock() {
                    Some(kept) if kept.len() as u64 > MAX_CHATTER_BYTES => {}
                    Some(kept) => kept.extend(&buffer[..length]),
                    None => drop(io::stderr().write_all(&buffer[..length])),
                }
            }
        });
        Ok((Carrier { child, complaints, fell_silent }, BufReader::new(input), BufWriter::new(output)))
    }

    /// Its streams have been closed. Over a dead link it would wait in vain for the other side.
    fn end(&mut self) -> io::Result<ExitStatus> {
        let began = Instant::now();
        while self.child.try_wait()?.is_none() && began.elapsed() < ENDING_PATIENCE {
            std::thread::sleep(Duration::from_millis(2));
        }
        let _ = self.child.kill();
        self.child.wait()
    }

    fn last_words(&mut self) -> Option<String> {
        let _ = self.end();
        // A connection that ssh shares may keep the pipe open.
        let _ = self.fell_silent.recv_timeout(Duration::from_millis(500));
        let said = String::from_utf8_lossy(&self.complaints.lock().take()?).into_owned();
        let lines: Vec<_> = said.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        Some(lines[lines.len().saturating_sub(4)..].join("; ")).filter(|words| !words.is_empty())
    }
}

impl Drop for Carrier {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

pub struct Connection {
    // Dropped first, which hangs up.
    pub channel: ChildChannel,
    pub carrier: Carrier,
    pub home: PathBuf,
}

impl Connection {
    /// With a package, the agent runs as that app.
    pub fn open(machine: &Machine, package: Option<&str>) -> Result<Self, Failure> {
        let command = carrier(machine);
        let missing = format!("cannot run {}, which must be on the PATH", command.get_program().display());
        let (mut carrier, mut input, mut output) =
            Carrier::start(command).map_err(|cause| unsupported(format!("{missing}: {cause}")))?;
        let greet = move || {
            let agent = target_of(&next_step(&mut input)?).and_then(|target| agents::find(&target));
            let agent = agent.map_err(io::Error::other)?;
            install(&agent, package.unwrap_or_default(), &mut input, &mut output)?;
            let blame = |cause: io::Error| match cause.kind() {
                io::ErrorKind::Other => io::Error::other(format!("{cause}; replace {}", agent.program.display())),
                _ => cause,
            };
            let mut channel = Channel::open(input, output).map_err(blame)?;
            let (Hello { version, home }, _) = channel.receive()?;
            let mismatch = io::Error::other(format!("its agent has version {version}, and this framelens {VERSION}"));
            if version == VERSION { Ok((channel, home)) } else { Err(blame(mismatch)) }
        };
        match greet() {
            Ok((channel, home)) => {
                *carrier.complaints.lock() = None;
                Ok(Connection { channel, carrier, home })
            }
            Err(cause) => {
                let has_hung_up = matches!(cause.kind(), io::ErrorKind::UnexpectedEof | io::ErrorKind::BrokenPipe);
                let why = if has_hung_up {
                    adb::problem_of(machine).or_else(|| carrier.last_words()).unwrap_or("it hung up".into())
                } else {
                    cause.to_string()
                };
                Err(unsupported(format!("cannot use {machine}: {why}")))
            }
        }
    }

    /// Hangs up, and gives the signal that ended the agent, if one did.
    pub fn close(self) -> Option<i32> {
        let Connection { channel, mut carrier, .. } = self;
        drop(channel);
        // A failure of ssh or adb itself is 1 or 255.
        carrier.end().ok()?.code().filter(|status| (129..=192).contains(status)).map(|status| status - 128)
    }
}
