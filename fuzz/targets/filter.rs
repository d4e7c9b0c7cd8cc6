//! Parses an event filter, and shows its mistake.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(mistake) = framelens_inspect::Filter::parse(text) {
        assert!(!mistake.message.is_empty());
    }
});
