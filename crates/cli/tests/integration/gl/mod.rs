//! Recording and replaying OpenGL. The tests of triggers, the flight recorder and interruptions cover it too.

mod analyses;
mod choosing;
mod in_application;
mod programs;
mod reports;
pub mod subjects;
