//! A display server for one test, so that no other test's window covers its own or takes its keys.

use super::{Background, Picture, Shell};

pub struct Display {
    /// Programs that this shell runs have the display.
    pub shell: Shell,
    _server: Background,
}

impl Display {
    pub fn x11(shell: &Shell) -> Self {
        let options = "-displayfd 3 -screen 0 1024x768x24 -fbdir . -nocursor -noreset -nolisten tcp";
        let server = with_system_libraries(shell).start(&format!("Xvfb {options} 3>display-number"));
        let number = || std::fs::read_to_string(shell.path("display-number")).unwrap_or_default();
        shell.wait_until("Xvfb listens", || number().ends_with('\n'));
        Display { shell: shell.with("DISPLAY", format!(":{}", number().trim())), _server: server }
    }

    pub fn wayland(shell: &Shell) -> Self {
        let options = "--no-config --backend=headless-backend.so --shell=kiosk-shell.so --socket=wayland-test";
        let server = with_system_libraries(shell).start(&format!("weston {options}"));
        shell.wait_until("Weston listens", || shell.path("wayland-test").exists());
        Display { shell: shell.with("WAYLAND_DISPLAY", "wayland-test"), _server: server }
    }

    /// What the X server shows now. It keeps its screen in a file of XWD format.
    pub fn screen(&self) -> Picture {
        let bytes = self.shell.read("Xvfb_screen0");
        let field = |index: usize| u32::from_be_bytes(bytes.as_chunks().0[index]) as usize;
        let (header_bytes, width, colour_map_bytes) = (field(0), field(4), field(19) * 12);
        Picture::from_bgra("the screen", width, &bytes[header_bytes + colour_map_bytes..])
    }
}

fn with_system_libraries(shell: &Shell) -> Shell {
    shell.with("LD_LIBRARY_PATH", "")
}
