//! Blocks that an editor could misread, since rust-analyzer tells a macro so little.
//!
//! `cargo test` shows that they are right. `scripts/test-editor` shows that rust-analyzer finds no
//! error in them, and gives each `let` the type that a `// is` comment after it names.

mod directives;
mod left;
mod right;
mod unsaved;

fn one() -> cuda_inline::Grid {
    cuda_inline::Grid::new(1, 1)
}
