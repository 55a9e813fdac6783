//! Internal to cuda-inline: loads and launches kernels.
