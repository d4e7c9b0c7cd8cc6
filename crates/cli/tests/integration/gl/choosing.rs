//! Which API is recorded, in a process that uses both.

use crate::harness::{Running, Shell};

/// The API of each file that a capture gives, in the order of their names.
#[track_caller]
fn recorded_apis(options: &str, program: &str) -> Vec<String> {
    let shell = Shell::new();
    shell.succeed(&format!("framelens capture -o run.flens {options} -- {program}"));
    let files = shell.files_named(".flens");
    assert_eq!(files.last().unwrap(), "run.flens");
    files.iter().for_each(|file| _ = shell.succeed(&format!("framelens replay {file}")));
    files.iter().map(|file| shell.info(file)["api"].as_str().unwrap().into()).collect()
}

#[test]
fn an_api_that_is_only_probed_gives_no_file() {
    assert_eq!(recorded_apis("", "gl_asks --vulkan probe"), ["gl"]);
    assert_eq!(recorded_apis("--last 3", "gl_asks --vulkan probe"), ["gl"]);
}

#[test]
fn each_api_that_works_gives_a_file() {
    let mut apis = recorded_apis("", "gl_asks --vulkan work");
    apis.sort();
    assert_eq!(apis, ["gl", "vulkan"]);
}

#[test]
fn the_option_leaves_the_other_out() {
    assert_eq!(recorded_apis("--api GL", "gl_asks --vulkan work"), ["gl"]);
    assert_eq!(recorded_apis("--api vulkan", "gl_asks --vulkan work"), ["vulkan"]);
    let shell = Shell::new();
    shell.run("framelens capture --api gl -- stops").expect_status(3).expect_message("did not use OpenGL");
    shell.run("framelens capture --api vulkan -- gl_dies").expect_status(3).expect_message("did not use Vulkan,");
}

#[test]
fn a_trigger_reaches_the_api_that_draws() {
    let shell = Shell::new();
    let variables = shell.succeed("framelens capture -o run.flens --on-request --print-env").stdout.replace('\n', " ");
    for launcher in ["framelens capture -o run.flens --on-request --".into(), format!("env {variables}")] {
        shell.succeed("rm -f pid run.flens");
        let running = Running::start(&shell, &launcher, "gl_asks --vulkan probe --frames 1000000");
        assert_eq!(running.targets().len(), 1);
        shell.succeed("framelens trigger --wait");
        running.end();
        shell.expect_only_captures(&["run.flens"]);
        assert_eq!((&shell.info("run.flens")["api"], shell.verify("run.flens")), (&"gl".into(), 1));
    }
}
