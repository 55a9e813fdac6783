//! Internal to cuda-inline: the cuda! and #[kernel] macros.
