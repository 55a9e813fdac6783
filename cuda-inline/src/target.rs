//! Each macro as it is for the platform that this crate is built for.

/// The conditions are those of the model's `Abi::NATIVE`.
macro_rules! choose {
    ($($name:ident = $linux:ident $linux_arm:ident $windows:ident $windows_arm:ident;)*) => {$(
        #[cfg(all(not(windows), not(target_arch = "aarch64")))]
        pub use cuda_inline_macros::$linux as $name;
        #[cfg(all(not(windows), target_arch = "aarch64"))]
        pub use cuda_inline_macros::$linux_arm as $name;
        #[cfg(all(windows, not(target_arch = "aarch64")))]
        pub use cuda_inline_macros::$windows as $name;
        #[cfg(all(windows, target_arch = "aarch64"))]
        pub use cuda_inline_macros::$windows_arm as $name;
    )*};
}

choose! {
    cuda = cuda_linux cuda_linux_arm cuda_windows cuda_windows_arm;
    kernel = kernel_linux kernel_linux_arm kernel_windows kernel_windows_arm;
    share = share_linux share_linux_arm share_windows share_windows_arm;
    resume = resume_linux resume_linux_arm resume_windows resume_windows_arm;
}
