//! How mapped memory is tracked, and how much memory framelens itself takes.

use crate::harness::Shell;

/// The largest of the command's processes, in KiB.
fn peak(shell: &Shell, line: &str) -> u64 {
    shell.succeed(&format!("env time --format %M --output peak {line}"));
    String::from_utf8(shell.read("peak")).unwrap().trim().parse().unwrap()
}

#[test]
fn peak_memory_does_not_grow_with_the_run() {
    // The long run adds three times this in records.
    const ALLOWED_KIB: u64 = 4 << 10;
    // With threads, lavapipe's own peak varies by tens of megabytes from run to run.
    let shell = Shell::new().with("LP_NUM_THREADS", "0").with("MALLOC_ARENA_MAX", "1");
    // Compiling shaders would raise the short run's peak, and hide growth.
    let drawstorm = "drawstorm --draws 500 --threads 2 --size 16 --mapped-mib 1";
    shell.succeed(&format!("{drawstorm} --frames 1"));
    let [short, long] = [80, 800].map(|frames| {
        let program = format!("{drawstorm} --frames {frames}");
        // Only the long run would reach a keyframe, which holds a copy of every resource while it is saved.
        let capture = format!("framelens capture -o run.flens --keyframe-interval 0 --frame-end submit -- {program}");
        [&program, &capture, "framelens replay run.flens --verify"].map(|line| peak(&shell, line))
    });
    // lavapipe 26 grows by itself.
    let allowed = ALLOWED_KIB + long[0].saturating_sub(short[0]);
    for (index, what) in [(1, "capture"), (2, "replay")] {
        assert!(long[index] < short[index] + allowed, "{what} grew from {} to {} KiB", short[index], long[index]);
    }
}

fn kernel_reports_written_pages() -> bool {
    const UFFD_USER_MODE_ONLY: i32 = 1;
    let release = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap();
    let version: Vec<u32> = release.split(['.', '-']).take(2).map(|number| number.trim().parse().unwrap()).collect();
    // SAFETY: neither call takes a pointer, and the descriptor that is closed is the one just opened.
    let is_allowed = unsafe {
        let descriptor = libc::syscall(libc::SYS_userfaultfd, libc::O_CLOEXEC | UFFD_USER_MODE_ONLY);
        descriptor >= 0 && libc::close(descriptor as i32) == 0
    };
    is_allowed && version >= vec![6, 7]
}

/// A needless fallback would leave the programs' tests comparing one way of tracking with itself.
#[test]
fn pages_are_tracked_wherever_the_kernel_can() {
    let shell = Shell::new();
    let best = if kernel_reports_written_pages() { "pages" } else { "compare" };
    for (asked, used) in [("pages", best), ("compare", "compare")] {
        shell.succeed(&format!("framelens capture -o run.flens --track-memory {asked} -- coherent_memory"));
        assert_eq!(shell.info("run.flens")["memory_tracking"], used);
    }
}
