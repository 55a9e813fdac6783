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
    guide = "../docs/guide.md",
    launching = "../docs/launching.md",
    sharing = "../docs/sharing.md",
    tuning = "../docs/tuning.md",
    tutorial = "../docs/tutorial.md",
    types = "../docs/types.md",
    virtual_gpu = "../docs/virtual-gpu.md",
}
