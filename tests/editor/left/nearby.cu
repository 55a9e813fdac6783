template <class T> __global__ void nearby(T* out) { *out = 3; }
