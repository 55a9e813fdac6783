__tile_global__ void copy_one(const float* from, float* to) { to[0] = from[0]; }
