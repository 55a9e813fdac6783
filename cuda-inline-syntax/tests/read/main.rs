//! The front end, through `read`, with NVRTC as the judge of what it says.

mod bad_input;
mod declarations;
mod dialect;
mod files;
mod host_code;
mod nvrtc;
mod preprocessor;
mod properties;
mod random;
mod support;
mod targets;
mod templates;
