//! Prints the errors that wgpu logs. Its debug messenger takes over a validation layer's output, so without a logger
//! every run would look clean.
//!
//! A layer older than SPIR-V's code for WGSL, such as 1.3.239, reports "Invalid source language operand: 10" for
//! each shader. The shaders are valid: that operand only marks the source text that wgpu embeds for debuggers.

struct StandardError;

impl log::Log for StandardError {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() == log::Level::Error
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            eprintln!("{}: {}", record.target(), record.args());
        }
    }

    fn flush(&self) {}
}

pub fn install() {
    if log::set_logger(&StandardError).is_ok() {
        log::set_max_level(log::LevelFilter::Error);
    }
}
