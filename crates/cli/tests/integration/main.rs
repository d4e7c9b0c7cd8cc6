//! Drives the real binary over the programs of tests/programs, which `./dev test` builds.
//!
//! The ignored tests need what `./dev test-all` sets up. FRAMELENS_TEST_DRIVER=lavapipe26 moves the others from the
//! system's lavapipe to that one, and FRAMELENS_TEST_DRIVER=system to whichever driver the environment leads to. On
//! another machine, FRAMELENS_TEST_BINARIES, FRAMELENS_TEST_PROGRAMS and FRAMELENS_TEST_CACHE name the folders of
//! framelens, of the programs, and for temporary files that the tests share.
#![allow(clippy::unwrap_used)]

mod bad_files;
mod crashes;
mod direct3d;
mod edit_options;
mod finding;
mod flight_recorder;
mod frames;
mod gl;
mod harness;
mod importing;
mod in_application;
mod installing;
mod interruptions;
mod keyframes;
mod launching;
mod measuring;
mod memory;
mod peers;
mod portability;
mod programs;
mod released;
mod remote;
mod reports;
mod rgp;
mod saving;
mod server;
mod subjects;
mod triggers;
mod verdicts;
mod views;
mod window;
