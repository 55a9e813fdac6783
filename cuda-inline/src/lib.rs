//! CUDA C++ written inline in Rust, with typed launches and build-time checks.
