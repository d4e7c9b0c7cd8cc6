//! A program that runs under framelens while the test talks to it.

use super::{Background, Shell};
use serde_json::Value;

pub struct Running {
    shell: Shell,
    launcher: Background,
    /// The program's own id, which it wrote down before it started.
    pub pid: i32,
}

impl Running {
    /// Runs `program` after `launcher`, such as `framelens capture --`, and waits until it has ended a frame.
    pub fn start(shell: &Shell, launcher: &str, program: &str) -> Self {
        let launcher = shell.start(&format!("{launcher} sh -c 'echo $$ >pid; exec {program}'"));
        let text = || std::fs::read_to_string(shell.path("pid")).unwrap_or_default();
        shell.wait_until("the program starts", || text().ends_with('\n'));
        let mut running = Running { shell: shell.clone(), launcher, pid: text().trim().parse().unwrap() };
        running.wait_for_frames(1);
        running
    }

    pub fn targets(&self) -> Vec<Value> {
        self.shell.succeed("framelens targets --json").json()["targets"].as_array().unwrap().clone()
    }

    /// How many frames have ended.
    pub fn frames(&self) -> u64 {
        self.targets().first().map_or(0, |target| target["frames"].as_u64().unwrap())
    }

    #[track_caller]
    pub fn wait_for_frames(&mut self, count: u64) {
        self.shell.clone().wait_until(&format!("{count} frames have ended"), || {
            self.launcher.expect_running();
            self.frames() >= count
        });
    }

    pub fn signal(&mut self, signal: i32) {
        if let Ok(None) = self.launcher.0.try_wait() {
            // SAFETY: kill touches no memory. The launcher ends with the program, so the id is still the program's.
            unsafe { libc::kill(self.pid, signal) };
        }
    }

    /// Ends the program, and waits for its launcher to finish.
    pub fn end(mut self) {
        self.signal(libc::SIGTERM);
        let Running { shell, launcher, .. } = &mut self;
        shell.wait_until("the launcher ends", || launcher.0.try_wait().unwrap().is_some());
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.signal(libc::SIGKILL);
    }
}
