//! Internal to cuda-inline: toolkit discovery, NVRTC, linking and the disk cache.
