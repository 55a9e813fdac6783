//! Internal to cuda-inline: runs PTX on the CPU and finds memory bugs and races.
