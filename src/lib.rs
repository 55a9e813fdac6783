//! Makes each Rust snippet of the manual a doctest.

/// A module for each page, so that a failure names it.
macro_rules! pages {
    ($($name:ident = $path:literal),+ $(,)?) => {$(
        #[cfg(doctest)]
        #[doc = include_str!($path)]
        mod $name {}
    )+};
}

pages! {
    readme = "../README.md",
    debugging = "../docs/debugging.md",
    existing_code = "../docs/existing-code.md",
    graphs = "../docs/graphs.md",
    guide = "../docs/guide.md",
    kernel_attribute = "../docs/kernel-attribute.md",
    launching = "../docs/launching.md",
    sharing = "../docs/sharing.md",
    testing = "../docs/testing.md",
    tuning = "../docs/tuning.md",
    tutorial = "../docs/tutorial.md",
    types = "../docs/types.md",
}
