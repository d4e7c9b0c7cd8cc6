//! The binary that a user installs carries its layer.

use crate::harness::{Shell, repository};
use std::time::Duration;

#[test]
#[ignore = "builds the last commit from scratch"]
fn cargo_install_gives_a_binary_that_works_anywhere() {
    let shell = Shell::new();
    // Cargo needs the user's home and settings.
    let inherited = std::env::vars_os().filter(|(name, _)| name != "FRAMELENS_SKIP_LAYER_BUILD");
    let builder =
        inherited.fold(shell.with_patience(Duration::from_secs(3600)), |shell, (name, value)| shell.with(name, value));
    let source = format!("file://{}", repository().display());
    builder.succeed(&format!("'{}' install --locked --git '{source}' --root installed framelens", env!("CARGO")));
    shell.succeed("mkdir elsewhere work && mv installed/bin/framelens elsewhere && rm -r installed");
    let user = shell.with("XDG_CACHE_HOME", shell.path("cache"));
    user.succeed("cd work && ../elsewhere/framelens capture -- stops");
    user.succeed("cd work && ../elsewhere/framelens replay stops.flens --verify --screenshots shots");
    shell.screenshot("work/shots", 6).expect_same(&shell.own_picture("stops"));
}
